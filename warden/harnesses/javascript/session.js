// One session of an agent, as a plugin of one file reports it. It decides nothing.
import fs from "node:fs";
import path from "node:path";
import { ask, inHome } from "./ask.js";
import installed from "./installed.js";

export const joined = (...texts) => texts.filter(Boolean).join("\n\n");

export const textIn = (parts) =>
  (Array.isArray(parts) ? parts : []).flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code === "EPERM";
  }
}

/** A running agent without a receipt is "restart needed". */
export function leaveReceipt() {
  const folder = inHome(installed.receipts);
  try {
    if (!fs.existsSync(folder)) fs.mkdirSync(folder, { mode: 0o700 });
    fs.writeFileSync(path.join(folder, String(process.pid)), "");
    for (const pid of fs.readdirSync(folder)) if (!isRunning(Number(pid))) fs.rmSync(path.join(folder, pid));
  } catch {} // warden is not installed here, or the disk is full
}

export class Session {
  waiting = []; // text for the model, until the next prompt or result carries it
  sentBack = false;

  /** `root` is the conversation that a sub-agent works for. `tell` shows a line to the user. */
  constructor(id, root, folder, tell) {
    Object.assign(this, { root: root ?? id, isChild: Boolean(root), tell });
    this.fields = { session_id: this.root, agent_id: root && id, cwd: folder, home: inHome("~/") };
  }

  async consult(moment, fields) {
    const answer = await ask(moment, { hook_event_name: moment, ...this.fields, ...fields });
    if (answer.context && !this.waiting.includes(answer.context)) this.waiting.push(answer.context);
    if (answer.systemMessage) this.tell(answer.systemMessage);
    return answer;
  }

  take() {
    return joined(...this.waiting.splice(0));
  }

  start(source) {
    const isNewChild = this.isChild && source !== "compact";
    return isNewChild ? this.consult("subagent-start") : this.consult("session-start", { source });
  }

  /** Why the prompt is refused, if it is. `relayed` says that no person wrote it. */
  async prompt(prompt, relayed) {
    leaveReceipt(); // again, in case the state folder has been made anew
    this.sentBack &&= relayed;
    const { refusal } = await this.consult("prompt", { prompt, ...(relayed && { speaker: "harness" }) });
    if (refusal) this.tell(refusal);
    return refusal;
  }

  /** A guard's objection to a result can only be told to the model. */
  async afterTool(call, failed) {
    const { refusal } = await this.consult("after-tool", { ...call, ...(failed && { hook_event_name: "tool-failed" }) });
    if (refusal) this.waiting.push(refusal);
  }

  /** Why the agent has to go on, if it has. */
  async stop(reply) {
    if (this.isChild) return undefined;
    const { refusal } = await this.consult("stop", { last_assistant_message: reply, stop_hook_active: this.sentBack });
    this.sentBack = Boolean(refusal);
    return refusal;
  }
}
