// Prints the timer paths that the DevTools trace engine finds in a timeline, for each track.
// Usage: node read_trace.cjs ENGINE_MODULE TRACE
const fs = require("node:fs");

function count(node, prefix, paths) {
  const path = prefix + node.entry.name;
  if (node.entry.ph === "X") paths[path] = (paths[path] ?? 0) + 1;
  for (const child of node.children) count(child, `${path}/`, paths);
}

async function main([module, file]) {
  const { TraceModel } = await import(module);
  const model = TraceModel.Model.createWithAllHandlers();
  await model.parse(JSON.parse(fs.readFileSync(file, "utf8")).traceEvents);
  const tracks = [];
  for (const [pid, { threads }] of model.parsedTrace().data.Renderer.processes) {
    for (const { name, tree } of threads.values()) {
      const paths = Object.create(null);
      for (const root of tree?.roots ?? []) count(root, "", paths);
      if (Object.keys(paths).length) tracks.push({ pid, name, paths });
    }
  }
  console.log(JSON.stringify(tracks));
}

main(process.argv.slice(2));
