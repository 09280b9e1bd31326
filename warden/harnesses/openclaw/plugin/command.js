// `/warden` in a chat. OpenClaw answers a plugin's command without the model, and warden does the rest.
import { spawn } from "node:child_process";
import installed from "./installed.js";
import { originOf } from "./memory.js";

export const command = {
  name: "warden",
  description: "Status, alerts, pause, resume, restore, rollback and undo",
  acceptsArgs: true,
  requireAuth: false, // warden decides who the owner is, as it does for a prompt
  async handler(ctx) {
    const origin = originOf(ctx, ctx.config);
    origin.senderIsOwner ||= ctx.gatewayClientScopes?.includes("operator.admin"); // OpenClaw's own web chat
    const payload = { event: { prompt: ctx.args }, ctx: { sessionKey: ctx.sessionKey }, origin };
    return { text: await relay({ ...payload, wired_home: installed.wiredHome }) };
  },
};

function relay(payload) {
  return new Promise((resolve) => {
    const options = { cwd: "/", detached: true, stdio: ["pipe", "pipe", "ignore"] };
    const child = spawn("/bin/sh", [installed.launcher, "openclaw", "chat"], options);
    let reply = "";
    const end = () => resolve(reply || "warden gave no answer. On the agent's machine, run `warden status`.");
    child.on("error", end).on("close", end);
    child.stdout.setEncoding("utf8").on("data", (text) => (reply += text));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}
