// oidc-provider on loopback. Arguments: the folder that it is installed in, and a port.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [root, port] = process.argv.slice(2);
const entry = createRequire(`${root}/`).resolve("oidc-provider");
const { default: Provider } = await import(pathToFileURL(entry));

const native = {
  application_type: "native",
  redirect_uris: ["http://127.0.0.1", "http://localhost"],
  grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
};
const fresh = () => ({ lifetime: 3600, delay: 0, requests: [], tokens: [], grants: [] });
let state = fresh();

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    { ...native, client_id: "public", token_endpoint_auth_method: "none" },
    { ...native, client_id: "desktop", client_secret: "desktop-secret", token_endpoint_auth_method: "client_secret_post" },
    { client_id: "server", client_secret: "server", redirect_uris: [], response_types: [], grant_types: [] },
  ],
  scopes: [
    "openid",
    "offline_access",
    "email",
    "https://mail.google.com/",
    "https://www.googleapis.com/auth/calendar.readonly",
    "https://outlook.office.com/IMAP.AccessAsUser.All",
    "https://graph.microsoft.com/Calendars.Read",
  ],
  features: {
    deviceFlow: { enabled: true },
    introspection: { enabled: true, allowedPolicy: () => true },
  },
  pkce: { required: () => true },
  clockTolerance: 0,
  ttl: { AccessToken: () => state.lifetime },
  // Google and Microsoft each have their own way of being asked for a refresh token.
  issueRefreshToken: () => true,
  expiresWithSession: () => false,
  rotateRefreshToken: true,
});

provider.use(async (context, next) => {
  if (context.path === "/test") {
    const { reset, lifetime, delay, drop } = context.query;
    if (reset) state = fresh();
    if (delay) state.delay = Number(delay);
    if (lifetime) state.lifetime = Number(lifetime);
    if (drop === "access") {
      for (const token of state.tokens) await (await provider.AccessToken.find(token))?.destroy();
    }
    if (drop === "grants") {
      for (const id of state.grants) await (await provider.Grant.find(id))?.destroy();
    }
    context.body = state;
    return;
  }
  // Microsoft gives offline access under its own prompt.
  if (context.query.prompt === "select_account") context.query = { ...context.query, prompt: "consent" };
  await next();
  if (context.path === "/device/auth" && context.status === 200) context.body.interval = 1;
  if (context.path === "/token") {
    const { access_token, refresh_token, error } = context.body;
    state.requests.push({ ...context.oidc.body, error });
    state.tokens.push(...[access_token, refresh_token].filter(Boolean));
    if (access_token) state.grants.push(context.oidc.entities.AccessToken.grantId);
    await new Promise((resolve) => setTimeout(resolve, state.delay));
  }
});
provider.listen(Number(port), "127.0.0.1");
