// A JupyterLab extension: it reloads the course map, and shows where Run All stopped.

const MAP = "course-map.md";
const RUNS_MANY = /^(runmenu|notebook):.*run-all/;

/** Reload the map, if it is in view and its file has changed. @param {any} app */
async function refreshMap(app) {
  for (const { context, isVisible } of app.shell.widgets("main")) {
    if (isVisible && context?.path === MAP && context.isReady && !context.model.dirty) {
      const file = await app.serviceManager.contents.get(MAP, { content: false });
      if (file.last_modified !== context.contentsModel.last_modified) await context.revert();
    }
  }
}

/** Tell whether a cell's last run ended in an error that stops Run All. @param {any} cell */
function hasStopped({ model }) {
  /** @type {{output_type: string}[]} */
  const outputs = model.outputs?.toJSON() ?? [];
  const goesOn = model.getMetadata("tags")?.includes("raises-exception");
  return !goesOn && outputs.some((output) => output.output_type === "error");
}

/** Select the cell that stopped, and bring its error into view. @param {any} notebook */
async function showStop(notebook) {
  /** @type {any[]} */
  const cells = notebook?.widgets ?? [];
  const index = cells.findIndex(hasStopped);
  if (index < 0) return;
  notebook.activeCellIndex = index;
  notebook.deselectAll();
  await notebook.scrollToItem(index, "center");
  cells[index].outputArea.node.scrollIntoView({ block: "center" });
}

/** @param {any} app */
function activate(app) {
  const refresh = () => refreshMap(app).catch(() => {}); // The server may have been stopped.
  app.shell.currentChanged.connect(refresh);
  setInterval(refresh, 1500);
  app.commands.commandExecuted.connect(
    async (/** @type {unknown} */ _, /** @type {{id: string, result: unknown}} */ command) => {
      if (!RUNS_MANY.test(command.id)) return;
      const notebook = app.shell.currentWidget?.content;
      await Promise.allSettled([command.result]);
      await showStop(notebook);
    },
  );
}

// What JupyterLab expects of a prebuilt extension. This one imports nothing, so it needs no build.
const page = /** @type {any} */ (globalThis);
const plugin = { id: "minidata:course", autoStart: true, activate };
page._JUPYTERLAB ??= {};
page._JUPYTERLAB.minidata = {
  init() {},
  get: async () => () => ({ __esModule: true, default: plugin }),
};
