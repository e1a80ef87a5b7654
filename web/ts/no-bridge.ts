// Stands in for bridge.ts in the worker. It runs none of the page's code, but the module needs each import to exist.

function onlyInThePage(): never {
  throw new Error("the worker has no page");
}

export { onlyInThePage as Editor, onlyInThePage as startWorker };
