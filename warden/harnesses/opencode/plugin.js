// Carries OpenCode's hooks to warden, and the answers back.
import { randomBytes } from "node:crypto";
import { joined, leaveReceipt, Session, textIn } from "../javascript/session.js";

const LOOKUP_MS = 5000;
const MOST_SESSIONS = 2000;

export const Warden = async ({ client, directory }) => {
  leaveReceipt();
  const headless = process.argv.slice(2).includes("run");
  const [sessions, created, passed] = [new Map(), new Map(), new Map()];
  let servers = [];
  let stopping;

  function tell(message) {
    if (headless) console.error(message);
    else client.tui.showToast({ body: { message, variant: "warning", duration: 15000 } }).catch(() => {});
  }

  /** One that this process did not create is being resumed. */
  async function open(id) {
    const asked = () => client.session.get({ path: { id }, signal: AbortSignal.timeout(LOOKUP_MS) });
    const info = created.get(id) ?? (await asked().catch(() => ({}))).data;
    const root = info?.parentID && (await sessionOf(info.parentID)).root;
    const session = new Session(id, root, directory, tell);
    Object.assign(session.fields, { headless, mcp_servers: servers, agent_type: root && info.agent });
    if (!info) sessions.delete(id); // it may yet turn out to be a sub-agent's
    await session.start(created.delete(id) ? "startup" : "resume");
    return session;
  }

  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, open(id));
    if (sessions.size > MOST_SESSIONS) sessions.delete(sessions.keys().next().value);
    return sessions.get(id);
  }

  /** OpenCode does not wait for a plugin to take an event, yet what follows may depend on it. */
  async function settled(id) {
    const session = await sessionOf(id);
    await session.busy;
    return session;
  }

  async function stop(session, id) {
    const { info, text } = session.reply ?? {};
    session.reply = undefined;
    // The user's Esc and a refused permission end a turn too, and must not send the agent back.
    if (!info?.finish || info.finish === "tool-calls" || info.error) return;
    const refusal = await session.stop(text);
    if (!refusal) return;
    if (headless) return tell(`warden: ${refusal}`); // `opencode run` is already leaving
    const { agent, providerID, modelID } = info;
    const body = { agent, model: { providerID, modelID }, parts: [{ type: "text", text: refusal, synthetic: true }] };
    client.session.promptAsync({ path: { id }, body }).catch(() => tell(`warden: ${refusal}`));
  }

  function observe(session, id, { type, properties: { info, part } }) {
    const later = (work) => (session.busy = Promise.resolve(session.busy).then(work));
    if (type === "session.compacted") later(() => session.start("compact"));
    else if (type === "session.idle") stopping = later(() => stop(session, id));
    else if (type === "message.updated" && info.role === "assistant" && !info.summary) {
      session.reply = { info, text: session.reply?.info.id === info.id ? session.reply.text : "" };
    } else if (part?.type === "text" && part.messageID === session.reply?.info.id) session.reply.text = part.text;
    else if (part?.state?.status === "error" && passed.has(part.callID)) {
      // A tool that throws has no hook after it.
      const call = { ...passed.get(part.callID), error: part.state.error };
      passed.delete(part.callID);
      later(() => session.afterTool(call, true));
    }
  }

  return {
    config: async (config) => void (servers = Object.keys(config.mcp ?? {})),

    async event({ event }) {
      const { sessionID, info, part } = event.properties ?? {};
      const id = sessionID ?? part?.sessionID ?? info?.sessionID;
      if (event.type === "session.created") created.set(info.id, info);
      else if (sessions.has(id)) observe(await sessions.get(id), id, event);
    },

    // The prompt that follows holds the command's template, which is not what the user typed.
    async "command.execute.before"({ sessionID, command, arguments: rest }) {
      (await sessionOf(sessionID)).typed = `/${command} ${rest}`.trim();
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await settled(sessionID);
      const own = parts.filter((part) => !part.synthetic);
      const prompt = session.typed ?? textIn(own.length ? own : parts);
      session.typed = undefined;
      const refusal = await session.prompt(prompt, !own.length);
      if (refusal) throw new Error(refusal);
      const text = session.take();
      // Parts are sorted by their ids, which begin with the time.
      const id = `${parts.at(-1)?.id ?? "prt_"}${randomBytes(4).toString("hex")}`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    // After a compaction the model goes on without a prompt.
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      if (sessions.has(sessionID)) system.push(...(await settled(sessionID)).waiting);
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const session = await settled(sessionID);
      const call = { tool_name: tool, tool_input: args ?? {}, tool_use_id: callID };
      const { block, blockReason } = await session.consult("before-tool", call);
      if (block) throw new Error(joined(blockReason, session.take()));
      passed.set(callID, call);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      passed.delete(callID);
      const session = await settled(sessionID);
      const { output, content, isError, metadata } = result ?? {}; // an MCP tool gives `content`
      const call = { tool_name: tool, tool_input: args ?? {}, tool_use_id: callID, answers: metadata?.answers };
      const failed = isError || (tool === "bash" && metadata?.exit !== 0);
      await session.afterTool({ ...call, tool_response: output ?? textIn(content) }, failed);
      if (typeof output === "string") result.output = joined(output, session.take());
      else if (content && session.waiting.length) content.push({ type: "text", text: session.take() });
    },

    dispose: async () => void (await stopping),
  };
};
