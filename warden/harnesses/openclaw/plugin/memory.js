// What OpenClaw says once and warden needs later: who started a run, with which words, for which session.

const MOST_ENTRIES = 2000;
const MOST_WAITING = 50;
const RESET_MS = 60_000; // from a `/new` to its reset, which first stops the running turn

// OpenClaw registers a plugin several times in one process, and reloads it in the middle of runs.
const { runs, sessions } = (globalThis[Symbol.for("warden.memory.1")] ??= {
  runs: new Map(),
  sessions: new Map(),
});

function recall(entries, key, fresh) {
  if (key === undefined) return fresh;
  const entry = entries.get(key) ?? fresh;
  entries.delete(key);
  entries.set(key, entry);
  if (entries.size > MOST_ENTRIES) entries.delete(entries.keys().next().value);
  return entry;
}

/** `origin` goes to warden with every payload of the run. */
export const runOf = (runId) => recall(runs, runId, { origin: {}, notices: [] });

/** `context` is text for the model that waits for the session's next prompt. */
export const sessionOf = (sessionKey) => recall(sessions, sessionKey, { context: [] });

export const isFromPerson = (provenance) => (provenance ?? "external_user") === "external_user";

/** What the first prompt hook of a run knows of its origin. OpenClaw names the owner only afterwards. */
export function originOf(ctx, config) {
  const { senderId, channel, chatId, trigger, workspaceDir } = ctx;
  const owners = (config?.commands?.ownerAllowFrom ?? []).map(String);
  const senderIsOwner = senderId
    ? owners.includes(`${channel}:${senderId}`) || owners.includes(senderId)
    : !channel || channel === "webchat";
  const provenance = ctx.inputProvenance?.kind;
  return { senderId, senderIsOwner, channel, chatId, trigger, provenance, workspaceDir };
}

/** A message's id comes with no run, so it counts only for a prompt with that sender and those words. */
export function takeMessageId({ sessionKey, senderId }, prompt) {
  const session = sessionOf(sessionKey);
  const { received } = session;
  if (!received?.content || received.senderId !== senderId || !prompt?.includes(received.content)) return;
  session.received = undefined;
  return received.messageId;
}

// A message that arrives while the agent works is steered into that run, and no prompt hook fires for it.
// OpenClaw does write it to the session's history, with its sender, before the model sees it.

function wait(sessionKey, message) {
  const session = sessionOf(sessionKey);
  session.unheard = [...(session.unheard ?? []).slice(1 - MOST_WAITING), message];
}

/** For before_message_write, which cannot wait for warden. */
export function noteWritten({ role, content, provenance, idempotencyKey, __openclaw: about }, sessionKey) {
  if (role !== "user" || !isFromPerson(provenance?.kind) || typeof about?.senderIsOwner !== "boolean") return;
  const session = sessionOf(sessionKey);
  if (idempotencyKey && session.written?.includes(idempotencyKey)) return;
  session.written = [...(session.written ?? []).slice(-MOST_WAITING), idempotencyKey];
  const prompt = typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
  const { senderId, senderIsOwner, transport: { channel, messageId } = {} } = about;
  wait(sessionKey, { prompt, sender: { senderId, senderIsOwner, channel, messageId } });
}

/** Where a sender last spoke. Discord and Slack give a slash command a session of its own. */
function chatOf(sessionKey, { senderId, channel }) {
  if (!sessionKey?.includes(":slash:")) return sessionKey;
  const isTheirs = ([, { lastRun }]) =>
    lastRun?.origin.channel === channel && lastRun?.origin.senderId === senderId;
  return [...sessions].findLast(isTheirs)?.[0];
}

/** `/steer TEXT` reaches the history with no sender, and before_reset does not say who sent `/new`. */
export function noteReceived({ content, senderId, messageId }, { sessionKey, channelId: channel }, config) {
  sessionOf(sessionKey).received = { messageId, senderId, content };
  const { senderIsOwner } = originOf({ senderId, channel }, config);
  const sender = { senderId, senderIsOwner, channel, messageId };
  const chat = chatOf(sessionKey, sender);
  const prompt = content?.match(/^\/(?:steer|tell)(?:@\w+)?\s+(.+)/is)?.[1];
  if (prompt) wait(chat, { prompt, sender });
  // With no sender it is not from a chat service, and the agent may have sent it.
  if (senderId && /^\/(?:new|reset)(?:@\w+)?(?:$|\s(?!\s*soft\b))/i.test(content)) {
    sessionOf(chat).resetAsked = { sender, until: Date.now() + RESET_MS };
  }
}

/** Who has just sent `/new` there, if anyone has. */
export function takeResetSender(sessionKey) {
  const session = sessionOf(sessionKey);
  const { sender, until } = session.resetAsked ?? {};
  session.resetAsked = undefined;
  return Date.now() < until ? sender : undefined;
}

/** The messages that warden has yet to hear. The one that began this run came by the prompt hook. */
export function takeUnheard(sessionKey, run) {
  const unheard = sessionOf(sessionKey).unheard?.splice(0) ?? [];
  const isOwn = ({ prompt, sender }) =>
    sender.messageId && run.origin.messageId
      ? sender.messageId === run.origin.messageId
      : run.firstPrompt?.includes(prompt);
  const own = run.isWritten ? -1 : unheard.findIndex(isOwn);
  run.isWritten ||= own >= 0;
  return unheard.filter((_, at) => at !== own);
}
