// Element's SDK as other people's clients. One JSON request a line in, one answer a line out.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [root, baseUrl] = process.argv.slice(2);
for (const level of ["log", "info", "debug", "trace", "warn", "error"]) console[level] = () => {};
process.on("unhandledRejection", (error) => process.stderr.write(`${error}\n`));
const load = (name) => import(pathToFileURL(createRequire(`${root}/`).resolve(name)));
const sdk = await load("matrix-js-sdk");
const cryptoApi = await load("matrix-js-sdk/lib/crypto-api/index.js");
const clients = {};

async function until(condition) {
  const deadline = Date.now() + 30000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`still false: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

const actions = {
  // Returns the recovery key.
  async start(userId, accessToken, deviceId) {
    let stored;
    const cryptoCallbacks = {
      getSecretStorageKey: async ({ keys }) => [Object.keys(keys)[0], stored.privateKey],
    };
    const client = sdk.createClient({ baseUrl, userId, accessToken, deviceId, cryptoCallbacks });
    clients[userId] = client;
    await client.initRustCrypto({ useIndexedDB: false });
    await client.setSyncPresence("offline");
    await client.startClient({ disablePresence: true });
    await until(() => client.isInitialSyncComplete());
    const crypto = client.getCrypto();
    stored = await crypto.createRecoveryKeyFromPassphrase();
    await crypto.bootstrapCrossSigning({ authUploadDeviceSigningKeys: (send) => send(null) });
    await crypto.bootstrapSecretStorage({
      setupNewKeyBackup: true,
      createSecretStorageKey: async () => stored,
    });
    return stored.encodedPrivateKey;
  },
  async stop(user) {
    clients[user].stopClient();
  },
  async send(user, room, content) {
    const client = clients[user];
    await until(() => client.getRoom(room)?.getJoinedMemberCount() === 2);
    await until(() => client.getCrypto().isEncryptionEnabledInRoom(room));
    return (await client.sendEvent(room, "m.room.message", content)).event_id;
  },
  async rotate(user, room) {
    await clients[user].getCrypto().forceDiscardSession(room);
  },
  async shareOnlyWithVerified(user) {
    const mode = new cryptoApi.OnlySignedDevicesIsolationMode();
    clients[user].getCrypto().setDeviceIsolationMode(mode);
  },
  async awaitDevice(user, other, device, signed) {
    const crypto = clients[user].getCrypto();
    await until(async () => {
      const status = await crypto.getDeviceVerificationStatus(other, device);
      return status && (status.signedByOwner || !signed);
    });
  },
  // The SDK's own upload, without the random wait of up to ten seconds that comes before it.
  async backUp(user, sessions) {
    const crypto = clients[user].getCrypto();
    await until(async () => (await crypto.exportRoomKeys()).length >= sessions);
    await until(async () => {
      const request = await crypto.olmMachine.backupRoomKeys();
      if (request) await crypto.outgoingRequestProcessor.makeOutgoingRequest(request);
      return (await clients[user].http.authedRequest("GET", "/room_keys/version")).count >= sessions;
    });
  },
  // The armoured file, as the SDK's Rust core writes it.
  async exportKeys(user, sessions, passphrase) {
    const crypto = clients[user].getCrypto();
    await until(async () => (await crypto.exportRoomKeys()).length >= sessions);
    const keys = await crypto.exportRoomKeysAsJson();
    return crypto.olmMachine.constructor.encryptExportedRoomKeys(keys, passphrase, 10000);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [action, ...given] = JSON.parse(line);
  const answer = await actions[action](...given).then(
    (result) => ({ result: result ?? null }),
    (error) => ({ error: String(error?.stack ?? error) }),
  );
  process.stdout.write(`${JSON.stringify(answer)}\n`);
}
process.exit(0);
