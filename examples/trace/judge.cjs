// An outside judge. One that asks a model would send it the same question, and print its answer in the same form.
const { trace } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));

const isHostile = trace.witnesses.some((each) => each.provenance === "request-input" && each.relation !== "no");
const opinion = isHostile
  ? { leaning: "likely-defect", rationale: "a request may reach it, and no guard is proven" }
  : { leaning: "unsure", rationale: "no request is known to reach it" };

process.stdout.write(JSON.stringify(opinion));
