// Runs netlang on Pyodide. The first message starts it, and each later one is a page's request.

// Chromium starts no module worker for a file opened from disk, so this is a classic one. Pyodide
// needs only import(), which both kinds have, but refuses to run where it finds this function.
globalThis.importScripts = undefined;

// Where its WebAssembly is missing or cut short, Pyodide only logs that, and waits for ever.
const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = (...given) => instantiate(...given).catch(report);

let answer;

onmessage = async ({ data }) => {
  try {
    if (answer) {
      postMessage({ answer: answer(data.cargo, data.request) });
    } else {
      answer = await start(data);
      postMessage({});
    }
  } catch (fault) {
    report(fault);
  }
};

function report(fault) {
  postMessage({ fault: String(fault.message ?? fault) });
}

async function start({ folder, packages, bundle }) {
  const { loadPyodide } = await import(`${folder}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL: folder });
  const faults = [];
  const loading = pyodide.loadPackage(
    packages.map((name) => (name.endsWith(".whl") ? folder + name : name)),
    { messageCallback() {}, errorCallback: (message) => faults.push(message) },
  );
  const archive = Uint8Array.from(atob(bundle), (letter) => letter.charCodeAt(0));
  pyodide.unpackArchive(archive, "bztar");
  await loading;
  if (faults.length) throw new Error(faults.join(" "));
  return pyodide.pyimport("netlang.page.session").answer;
}
