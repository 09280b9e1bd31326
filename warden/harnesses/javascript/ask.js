// The client of every JavaScript plugin. It puts one payload to warden: over the supervisor's socket, or
// else through the launcher.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import installed from "./installed.js"; // written at install

const GREETING_MS = 1000;
const ANSWER_MS = 6000;
const DEADLINE_MS = 22000; // for the socket, and then the launcher, which gives up after 14 s
// A guard may take ten minutes at these moments. With none running, the socket and the launcher give up early.
const LONG_MOMENTS = ["after-tool", "stop"];
export const LONG_DEADLINE_MS = DEADLINE_MS + 600000;
const LONGEST_ADDRESS = 103; // Node cuts a longer one short without a word
const WAY_OUT =
  "In a terminal, run `warden status`. " +
  "Until then, this lets tool calls through unguarded: touch ~/.local/warden/bin/warden-hook.fail-open";

// A plugin that dotfiles may carry names its files from `~`. They are found once, as HOME may change later.
const HOME = os.homedir();
export const inHome = (file) => (file.startsWith("~/") ? path.join(HOME, file.slice(2)) : file);

/** warden's answer. Never throws: a failure refuses a tool call, and lets any other moment pass. */
export async function ask(moment, payload) {
  const deadline = performance.now() + (LONG_MOMENTS.includes(moment) ? LONG_DEADLINE_MS : DEADLINE_MS);
  const failsOpen = () => fs.existsSync(inHome(installed.failOpenMarker));
  // An agent can keep the plugin loaded long after an uninstall.
  if (!fs.existsSync(inHome(installed.launcher)) && failsOpen()) return {};
  try {
    const body = JSON.stringify(payload);
    // A supervisor that hangs may have judged the call. Under the same id, nothing is spent twice.
    const id = randomBytes(8).toString("hex");
    const text = await askSupervisor(`1 ${installed.harness} ${moment} ${id}\n${body}`).catch(() =>
      askLauncher([...installed.commands[moment], id], body, deadline),
    );
    return text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    if (moment !== "before-tool" || failsOpen() || !isInstalled()) return {};
    const told = error.message.match(/warden (is broken|ran out of time).*/s)?.[0].trim();
    return { block: true, blockReason: told ?? `warden is broken: ${error.message}. ${WAY_OUT}` };
  }
}

/** Even a link that leads nowhere says so. Without one, the plugin came from another machine. */
function isInstalled() {
  try {
    return Boolean(fs.lstatSync(inHome(installed.link)));
  } catch (error) {
    return !["ENOENT", "ENOTDIR"].includes(error.code);
  }
}

async function askSupervisor(request) {
  const socket = inHome(installed.socket);
  if (Buffer.byteLength(socket) <= LONGEST_ADDRESS) return exchange(socket, request);
  // The agent's working folder is not ours to change. Without /proc this fails, and the launcher asks.
  const folder = fs.openSync(path.dirname(socket));
  try {
    return await exchange(`/proc/self/fd/${folder}/${path.basename(socket)}`, request);
  } finally {
    fs.closeSync(folder);
  }
}

function exchange(address, request) {
  return new Promise((resolve, reject) => {
    const chunks = [];
    const socket = net.connect({ path: address, timeout: GREETING_MS });
    socket.once("data", () => socket.setTimeout(ANSWER_MS).end(request));
    socket.on("data", (chunk) => chunks.push(chunk));
    socket.on("timeout", () => {
      // After a stall of the agent's own, timers fire before what has arrived is read.
      const heard = chunks.length;
      setImmediate(() => chunks.length === heard && socket.destroy());
    });
    socket.on("error", reject);
    socket.on("close", () => {
      const said = Buffer.concat(chunks);
      if (said.at(-1) === 0) resolve(said.subarray(1, -1).toString());
      else reject(new Error("the answer was cut short"));
    });
  });
}

function askLauncher([program, ...words], body, deadline) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, words, { cwd: "/", env: { HOME, ...installed.environment }, detached: true });
    const timer = setTimeout(() => {
      reject(new Error(`warden ran out of time before it could judge this. Try again. ${WAY_OUT}`));
      try {
        process.kill(-child.pid, "SIGKILL");
      } catch {} // it has just ended
    }, deadline - performance.now());
    let [output, errors] = ["", ""];
    child.on("error", reject);
    child.on("close", (status) => {
      clearTimeout(timer);
      if (status === 0) resolve(output);
      else reject(new Error(errors || `its launcher ended with status ${status}`));
    });
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (errors += text));
    child.stdin.on("error", () => {}).end(body); // a broken launcher reads nothing
  });
}
