// Carries Pi's events to warden, and the answers back.
import { isRunning, joined, leaveReceipt, Session, textIn } from "../javascript/session.js";

// A sub-agent of Pi's is another Pi, started by this one. It learns from this variable whom it works for.
const PARENT = "WARDEN_PI_PARENT";
const inherited = (globalThis[Symbol.for(PARENT)] ??= process.env[PARENT] ?? "");
const CANNOT_ASK =
  "This needs the user's approval, which warden cannot ask for in a run without a terminal. " +
  "The user can approve it in an interactive Pi, or do it themselves.";
const SOURCES = { new: "clear", resume: "resume", fork: "resume", reload: "resume" };

function open(ctx) {
  const id = ctx.sessionManager.getSessionId();
  const [pid, parent] = inherited.split(" ");
  // A person at a terminal is the owner, even in a tmux that an agent once started.
  const root = parent && parent !== id && ctx.mode !== "tui" && isRunning(Number(pid)) ? parent : undefined;
  const tell = (text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text));
  process.env[PARENT] = `${process.pid} ${root ?? id}`;
  return Object.assign(new Session(id, root, ctx.cwd, tell), { id });
}

const note = (content) => ({ customType: "warden", content, display: false });
const callIn = ({ toolName, input, toolCallId }) => ({ tool_name: toolName, tool_input: input, tool_use_id: toolCallId });

export default function warden(pi) {
  leaveReceipt();
  let current;
  const on = (name, handler) =>
    pi.on(name, (event, ctx) => {
      if (current?.id !== ctx.sessionManager.getSessionId()) current = open(ctx);
      return handler(current, event, ctx);
    });

  on("session_start", async (session, { reason }, ctx) => {
    const isContinued = ctx.sessionManager.getEntries().some((entry) => entry.type === "message");
    await session.start(SOURCES[reason] ?? (isContinued ? "resume" : "startup"));
  });

  on("session_compact", async (session) => void (await session.start("compact")));

  on("input", async (session, { text, source }) => ({
    action: (await session.prompt(text, source === "extension")) ? "handled" : "continue",
  }));

  on("before_agent_start", (session) => (session.waiting.length ? { message: note(session.take()) } : undefined));

  // After a compaction, or a prompt in the middle of a run, the model goes on without that event.
  on("context", ({ waiting }, { messages }) => {
    if (!waiting.length) return undefined;
    return { messages: [...messages, { role: "custom", ...note(joined(...waiting)), timestamp: Date.now() }] };
  });

  on("tool_call", async (session, event, ctx) => {
    const { block, blockReason, question } = await session.consult("before-tool", callIn(event));
    const refused = (...reasons) => ({ block: true, reason: joined(...reasons, session.take()) });
    if (block) return refused(blockReason);
    if (!question) return undefined;
    if (!ctx.hasUI) return refused(question, CANNOT_ASK);
    return (await ctx.ui.confirm("warden asks", question)) ? undefined : refused(question, "The user said no.");
  });

  on("tool_result", async (session, event) => {
    const { content, structuredContent, isError, parentToolCallId } = event;
    await session.afterTool({ ...callIn(event), tool_response: textIn(content) }, isError);
    // The result of a call that a script made goes to the script.
    if (parentToolCallId || !session.waiting.length) return undefined;
    return { content: [...content, { type: "text", text: session.take() }], structuredContent };
  });

  on("agent_before_settle", async (session, { outcome, context, entries }) => {
    if (outcome !== "completed") return undefined;
    const reply = context.contextMessages.findLast((message) => message.role === "assistant");
    const refusal = await session.stop(textIn(reply?.content));
    if (!refusal) return undefined;
    return { entries: [...entries, { type: "custom_message", ...note(refusal), display: true }], continue: true };
  });
}
