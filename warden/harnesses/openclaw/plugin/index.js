// warden's plugin for OpenClaw. It decides nothing: it carries hooks to warden and answers back.
import os from "node:os";
import { ask, LONG_DEADLINE_MS } from "./ask.js";
import { command } from "./command.js";
import installed from "./installed.js";
import { isFromPerson, noteReceived, noteWritten, originOf, runOf, sessionOf } from "./memory.js";
import { takeMessageId, takeResetSender, takeUnheard } from "./memory.js";

const joined = (texts) => texts.filter(Boolean).join("\n\n");

/** A person wrote it, whoever or whatever began the run. */
const asPerson = (sender) => ({ ...sender, trigger: "user", provenance: undefined });

/** Moves the session's waiting text to the run. A start, a prompt and a retry can each say the same. */
function takeContext(run, { sessionKey }) {
  const paragraphs = sessionOf(sessionKey).context.splice(0).flatMap((text) => text.split("\n\n"));
  run.context = [...new Set([...(run.context ?? []), ...paragraphs])];
}

/** A run that was broken off, or that chose not to reply, leaves its notices to that sender's next one. */
function takeOverNotices(sessionKey, run) {
  const session = sessionOf(sessionKey);
  const { origin, notices } = session.lastRun ?? {};
  if (!run.origin.senderId) return;
  if (origin?.senderId === run.origin.senderId) run.notices.push(...notices.splice(0));
  session.lastRun = { origin: run.origin, notices: run.notices };
}

export default {
  id: "warden",
  name: "warden",
  register(api) {
    // warden's deadline must come first: OpenClaw's own, 15 s, would refuse a prompt. A hook may ask twice,
    // or wait for the answer to an after_tool_call.
    const on = (name, handler) => api.on(name, handler, { timeoutMs: 2 * LONG_DEADLINE_MS + 5000 });

    const config = () => api.runtime?.config?.current?.() ?? api.config;

    async function consult(moment, event, ctx, run, sender) {
      const session = sessionOf(ctx.sessionKey);
      const { sessionKey, runId, agentId, channelId, requester } = ctx;
      // OpenClaw does not wait for after_tool_call, yet what follows may depend on its result.
      await run.reporting;
      const answer = await ask(moment, {
        event,
        ctx: { sessionKey, runId, agentId, channelId, requester },
        origin: { ...run.origin, ...sender, rootSessionKey: session.root },
        home: os.homedir(),
        wired_home: installed.wiredHome,
      });
      if (answer.context) session.context = [...session.context.slice(-19), answer.context];
      if (answer.systemMessage && !run.notices.includes(answer.systemMessage)) {
        run.notices.push(answer.systemMessage);
        api.logger.warn(answer.systemMessage); // not every run ends in a message
      }
      return answer;
    }

    /** Calls that run side by side all wait for this. The model cannot be told: a refusal tells it. */
    function hearSteered(ctx, run) {
      for (const { prompt, sender } of takeUnheard(ctx.sessionKey, run)) {
        run.hearing = Promise.resolve(run.hearing)
          .then(() => consult("prompt", { prompt }, { ...ctx, requester: undefined }, run, asPerson(sender)))
          .then(() => takeContext(run, ctx));
      }
      return run.hearing;
    }

    // session_start can add no context and is not waited for, so a session starts with its first prompt.
    async function startSession(event, ctx, run) {
      const session = sessionOf(ctx.sessionKey);
      const { id, compacted, resetBy, untold } = session;
      const isChild = ctx.sessionKey?.includes(":subagent:");
      // Injected text lasts one run. What a heartbeat was told, the next run of a person's needs again.
      const isPersons = (run.origin.trigger ?? "user") === "user" && isFromPerson(run.origin.provenance);
      if (id === ctx.sessionId && !compacted && !(untold && isPersons)) return;
      const source = compacted ? "compact" : (untold ?? (event.messages?.length ? "resume" : "startup"));
      Object.assign(session, { id: ctx.sessionId, compacted: false, resetBy: undefined });
      session.untold = isPersons || isChild ? undefined : source;
      if (resetBy) await consult("session-start", { source: "clear" }, ctx, run, asPerson(resetBy));
      else await consult(isChild && !id ? "subagent-start" : "session-start", { source }, ctx, run);
    }

    on("message_received", ({ messageId, senderId, content }, ctx) => {
      noteReceived({ messageId, senderId, content }, ctx, config());
    });

    on("before_message_write", ({ message }, ctx) => noteWritten(message, ctx.sessionKey));

    on("before_prompt_build", async (event, ctx) => {
      const run = runOf(ctx.runId);
      const prompt = event.currentUserMessage ?? event.prompt;
      // A retry or a revision comes here again, in the sender's name but with OpenClaw's words.
      const repeated = run.firstPrompt !== undefined;
      if (!repeated) {
        run.firstPrompt = prompt;
        run.origin = originOf(ctx, config());
        run.origin.messageId = takeMessageId(ctx, prompt);
        takeOverNotices(ctx.sessionKey, run);
      }
      run.unrevised = undefined;
      await startSession(event, ctx, run);
      await hearSteered(ctx, run);
      if (!repeated || prompt !== run.firstPrompt) {
        run.refusal = (await consult("prompt", { prompt, repeated }, ctx, run)).refusal;
      }
      // Injected text is not kept in the history, so each attempt needs it afresh.
      takeContext(run, ctx);
      return run.context.length ? { prependContext: joined(run.context) } : undefined;
    });

    on("before_agent_run", async ({ senderIsOwner }, ctx) => {
      const run = runOf(ctx.runId);
      const takenForGuest = run.origin.senderIsOwner === false;
      run.origin.senderIsOwner = senderIsOwner ?? run.origin.senderIsOwner;
      if (takenForGuest && senderIsOwner) {
        run.notices.length = 0; // they were meant for a guest
        run.refusal = (await consult("prompt", { prompt: run.firstPrompt }, ctx, run)).refusal;
        takeContext(run, ctx); // too late for this attempt, and the next turn may make it untrue
      }
      return run.refusal ? { outcome: "block", reason: "warden", message: run.refusal } : { outcome: "pass" };
    });

    on("before_tool_call", async (event, ctx) => {
      const run = runOf(ctx.runId);
      await hearSteered(ctx, run);
      const { block, blockReason, requireApproval } = await consult("before-tool", event, ctx, run);
      if (block) return { block, blockReason };
      return requireApproval && { requireApproval };
    });

    on("after_tool_call", async (event, ctx) => {
      const run = runOf(ctx.runId);
      run.reporting = consult("after-tool", event, ctx, run).then(({ refusal }) => {
        if (refusal) run.notices.push(refusal);
      });
      await run.reporting;
    });

    on("before_agent_finalize", async ({ lastAssistantMessage, stopHookActive, cwd }, ctx) => {
      const run = runOf(ctx.runId);
      await hearSteered(ctx, run);
      const event = { lastAssistantMessage, stopHookActive: stopHookActive || run.revised, cwd };
      const { refusal } = await consult("stop", event, ctx, run);
      if (!refusal) return undefined;
      // OpenClaw drops a revision once the turn has had a side effect. Then the reason goes to the user.
      Object.assign(run, { revised: true, unrevised: refusal });
      return { action: "revise", reason: refusal };
    });

    on("reply_payload_sending", ({ payload, kind, runId }) => {
      const run = runOf(runId);
      if (kind !== "final" || !(run.unrevised || run.notices.length)) return undefined;
      const unmet = run.unrevised && `warden: ${run.unrevised}`;
      const text = joined([payload.text, unmet, ...run.notices.splice(0)]);
      run.unrevised = undefined;
      return { payload: { ...payload, text } };
    });

    on("subagent_spawned", ({ childSessionKey }, { requesterSessionKey }) => {
      sessionOf(childSessionKey).root = sessionOf(requesterSessionKey).root ?? requesterSessionKey;
    });

    // /new keeps the session's id. It is a clear, which ends bans and pins, only by the word of the person who
    // sent it: the agent can reset a session too.
    on("before_reset", (_, { sessionKey }) => {
      const session = sessionOf(sessionKey);
      const resetBy = takeResetSender(sessionKey) ?? session.resetBy;
      Object.assign(session, { id: undefined, compacted: false, untold: undefined, resetBy });
    });

    on("after_compaction", (_, ctx) => {
      sessionOf(ctx.sessionKey).compacted = true;
    });

    api.registerCommand(command);

    // The gateway's own health checks pass without this plugin. The route needs no login, so it says little.
    api.registerHttpRoute({
      path: installed.route,
      auth: "plugin",
      handler(_, response) {
        response.setHeader("content-type", "text/plain");
        response.end(installed.proof);
        return true;
      },
    });
  },
};
