// What OpenClaw says once and warden needs later: who started a run, with which words, for which session.

const MOST_ENTRIES = 2000;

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
