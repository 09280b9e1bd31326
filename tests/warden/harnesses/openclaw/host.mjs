// Stands in for OpenClaw: loads the plugin, calls the hooks given on stdin, and prints what each returned.
import fs from "node:fs";
import { pathToFileURL } from "node:url";

const { config, hooks } = JSON.parse(fs.readFileSync(0, "utf8"));
const { default: plugin } = await import(pathToFileURL(`${process.argv[2]}/index.js`));
const answers = [];
for (const { hook, event, ctx } of hooks) {
  // Registered afresh each time, as OpenClaw may do at any point of a run.
  const handlers = {};
  plugin.register({
    config,
    logger: { warn() {} },
    on: (name, handler) => (handlers[name] = handler),
    registerCommand: ({ name, handler }) => (handlers[`/${name}`] = (_, ctx) => handler(ctx)),
    registerHttpRoute: ({ path, handler }) =>
      (handlers[path] = () => new Promise((end) => handler({}, { setHeader() {}, end }))),
  });
  answers.push((await handlers[hook](event, ctx)) ?? null);
}
console.log(JSON.stringify(answers));
