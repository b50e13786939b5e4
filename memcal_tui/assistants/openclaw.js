// The OpenClaw plugin. `memcal connect openclaw` copies it there, beside its settings and tools.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync, realpathSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";

const read = (name) => JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"));
const { home, command, owners, rule, warning } = read("memcal.json");

// OpenClaw drops a prompt hook without a word after 15 s.
const BRIEF_MS = 1000 * (Number(process.env.MEMCAL_DEADLINE_SECONDS) || 5);
const TOOL_MS = 30_000;
const TEXT_CHARS = 300_000;
const RUNS_KEPT = 200;
const SHARED_SESSION = /(^|:)(group|channel|room|hook|cron|subagent|acp|openai|openresponses)[:-]/;
const DIRECT_SESSION = /:(direct|dm):/;

// "typed" or "scripted" for the owner. Null for anyone else, and where others may read the reply.
function audience({ sessionKey = "", channel, sender, chat }, config) {
  if (SHARED_SESSION.test(sessionKey)) return null;
  if (channel && channel !== "webchat") {
    const direct = chat === sender || DIRECT_SESSION.test(sessionKey) || !joinsGroups(config);
    return direct && owners.includes(`${channel}:${sender}`) ? "typed" : null;
  }
  if (DIRECT_SESSION.test(sessionKey) || sender) return null;
  if (!channel) return "scripted";
  // The terminal and the web page name no sender. Nor does the HTTP API, but it names no chat.
  return chat === sessionKey ? "typed" : null;
}

// With these settings a group shares the main session, so its key no longer shows what it is.
function joinsGroups(config) {
  const scopes = [config?.session, ...(config?.bindings ?? []).map((binding) => binding.session)];
  return scopes.some((session) => session?.groupScope === "main" || session?.scope === "global");
}

function roleOf(context, config) {
  const { sessionKey, channel, senderId: sender, chatId: chat, trigger = "user" } = context;
  const origin = context.inputProvenance?.kind ?? "external_user";
  const who = audience({ sessionKey, channel, sender, chat }, config);
  // Another session's agent gets the reply, and may be answering a group.
  if (!who || origin === "inter_session") return null;
  if (trigger !== "user" || origin !== "external_user" || context.jobId) return "notice";
  return who === "typed" ? "user" : "unverified";
}

function mayUseTools(context, config) {
  const { sessionKey, messageChannel: channel, requesterSenderId: sender } = context;
  const chat = context.deliveryContext?.to?.replace(`${channel}:`, "");
  const who = audience({ sessionKey, channel, sender, chat }, config);
  return who === "typed" || (who === "scripted" && context.senderIsOwner !== false);
}

// Asks the engine or, when none runs, the command. Asking twice is safe: a repeat changes nothing.
async function call(method, params, milliseconds) {
  const signal = AbortSignal.timeout(milliseconds);
  const reply = await askEngine(method, params, signal).catch(() => null);
  if (reply?.error) throw new Error(reply.error.message);
  return reply ? reply.result : JSON.parse(await runCommand(method, params, signal));
}

async function askEngine(method, params, signal) {
  const engine = connect({ path: realpathSync(join(home, "memcal.sock")), signal });
  engine.setEncoding("utf8").write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
  let line = "";
  for await (const more of engine) {
    line += more;
    if (line.endsWith("\n")) break;
  }
  return JSON.parse(line);
}

function runCommand(method, params, signal) {
  const { PYTHONPATH, PYTHONHOME, ...inherited } = process.env;
  const options = { env: { ...inherited, MEMCAL_HOME: home }, signal, maxBuffer: 1 << 24 };
  const [program, ...words] = [...command, "call", method, "-"];
  return new Promise((resolve, reject) => {
    const child = execFile(program, words, options, (error, output, cause) => {
      if (!error) return resolve(output);
      const remedy = signal.aborted
        ? "Memcal did not answer in time. The owner can check it with 'memcal doctor'."
        : "Memcal cannot be run. The owner can run 'memcal connect openclaw' again.";
      reject(new Error(cause.trim().replace(/^memcal: /, "") || remedy));
    });
    child.stdin.on("error", () => {}).end(JSON.stringify(params));
  });
}

function said(context, text) {
  const ends = () => `${text.slice(0, TEXT_CHARS / 2)}\n\n${text.slice(-TEXT_CHARS / 2)}`;
  return {
    session: `openclaw ${context.sessionId ?? context.sessionKey}`,
    turn: context.runId ?? randomUUID(),
    text: text.length > TEXT_CHARS ? ends() : text,
  };
}

// Also leaves a line in the home, since the database may be what failed.
function warn(context) {
  const line = `${Math.floor(Date.now() / 1000)}\topenclaw\t${encodeURI(context.sessionId ?? "")}\n`;
  try {
    appendFileSync(join(home, "failed-prefetches"), line, { mode: 0o600 });
  } catch {}
  return warning;
}

function lastReply(messages) {
  const { role, content } = messages.at(-1) ?? {};
  if (role !== "assistant") return "";
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

// Whether each session's present run is the owner's. Only the prompt hook sees its origin.
const ownersRun = new Map();

export default {
  id: "memcal",
  name: "Memcal",
  register(api) {
    api.on("before_prompt_build", async (event, context) => {
      const role = roleOf(context, api.config);
      ownersRun.delete(context.sessionKey);
      ownersRun.set(context.sessionKey, Boolean(role));
      if (ownersRun.size > RUNS_KEPT) ownersRun.delete(ownersRun.keys().next().value);
      if (!role) return;
      const turn = { ...said(context, event.currentUserMessage ?? event.prompt), role };
      const brief = await call("prefetch", turn, BRIEF_MS).catch(() => ({ text: warn(context) }));
      return { prependContext: brief.text, appendSystemContext: rule };
    });

    api.on("agent_end", async (event, context) => {
      const reply = event.success && ownersRun.get(context.sessionKey) && lastReply(event.messages);
      if (!reply) return;
      // A record for audit is not worth disturbing the host.
      await call("turn", { ...said(context, reply), role: "assistant" }, BRIEF_MS).catch(() => {});
    });

    for (const { name, description, parameters } of read("tools.json")) {
      const tool = (context) => ({
        name,
        description,
        parameters,
        catalogMode: "direct-only",
        async execute(_, given) {
          const asking =
            ownersRun.get(context.sessionKey) === false
              ? Promise.reject(new Error("Memcal answers only its owner, in a direct chat."))
              : call("tool", { name, arguments: given ?? {} }, TOOL_MS);
          const result = await asking.catch(({ message }) => ({
            error: name === "memcal_brief" ? `${warning} Cause: ${message}` : message,
          }));
          return { content: [{ type: "text", text: JSON.stringify(result) }] };
        },
      });
      api.registerTool((context) => (mayUseTools(context, api.config) ? tool(context) : null), { name });
    }
  },
};
