/** A page in real Chromium, with every request, console message and error that it causes. */
import { pathToFileURL } from "node:url";

interface Look {
  scheme?: "light" | "dark";
  media?: "screen" | "print";
  width?: number;
  height?: number;
  scripts?: boolean;
}

/** The only pages that it opens are the tests' own files. Chromium has no sandbox to give to root, as whom CI runs. */
const FLAGS = ["--no-sandbox", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"];

/** Declare it with `using`. */
export async function browse(file: string, look: Look = {}) {
  const { scheme = "light", media = "screen", width = 1280, height = 800, scripts = true } = look;
  const path = Bun.which("chromium");
  if (!path) throw new Error("Install Debian's chromium.");
  const view = new Bun.WebView({ width, height, backend: { type: "chrome", url: false, path, argv: FLAGS } });
  const [requests, messages]: string[][] = [[], []];
  await view.navigate("about:blank");
  view.addEventListener("Network.requestWillBeSent", ({ data }) => requests.push(data.request.url));
  view.addEventListener("Log.entryAdded", ({ data }) => messages.push(data.entry.text));
  view.addEventListener("Runtime.consoleAPICalled", ({ data }) => messages.push(JSON.stringify(data.args)));
  view.addEventListener("Runtime.exceptionThrown", ({ data }) => messages.push(JSON.stringify(data.exceptionDetails)));
  for (const domain of ["Network", "Log", "Runtime"]) await view.cdp(`${domain}.enable`);
  await view.cdp("Emulation.setEmulatedMedia", { media, features: [{ name: "prefers-color-scheme", value: scheme }] });
  await view.cdp("Emulation.setScriptExecutionDisabled", { value: !scripts });
  await view.cdp("Emulation.setFocusEmulationEnabled", { enabled: true });
  await view.resize(width, height);
  const url = pathToFileURL(file).href;
  await view.navigate(url);
  return {
    view,
    url,
    requests,
    messages,
    /** Calls a function in the page. It sees nothing of the test but its arguments. */
    run: (body, ...args: unknown[]) => view.evaluate(`(${body})(...${JSON.stringify(args)})`),
    [Symbol.dispose]: () => view.close(),
  };
}
