// A fitted component, as small as the protocol allows. It learns which calls mark the changes that bring a defect,
// and flags a change that adds one. A fix never adds one, so the reversed-pair probe rejects it.
const { training, changes } = JSON.parse(await Bun.stdin.text());

const calls = (text) => new Set(text?.match(/\w+(?=\()/g));
const added = ({ files }) => files.flatMap(({ before, after }) => [...calls(after).difference(calls(before))]);

const harmless = new Set(training.filter(({ verdict }) => !verdict).flatMap(added));
const marks = new Set(training.filter(({ verdict }) => verdict).flatMap(added)).difference(harmless);

const answers = changes.map((change) => {
  const found = added(change).filter((call) => marks.has(call)).length;
  return { flagged: found > 0, features: { marks: found } };
});
console.log(JSON.stringify({ answers }));
