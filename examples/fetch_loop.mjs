// The whole loop with nothing but fetch, for Node 18 or later.
// Needs `toolsearch serve --demo`, its key in TOOLSEARCH_KEY, and OPENAI_API_KEY.

const env = process.env;
const project = `${env.TOOLSEARCH_URL ?? "http://127.0.0.1:8000"}/v1/tenants/demo/projects/demo`;
const responses = `${env.OPENAI_BASE_URL ?? "https://api.openai.com/v1"}/responses`;

// Only what is listed here can run. Check the arguments as you would any user's input.
const handlers = new Map([
  ["shipping.get_shipping_eta", ({ order_id }) => ({ order_id, arrives: "Friday" })],
  ["billing.void_invoice", ({ number }) => ({ number, status: "void" })],
]);

async function send(url, key, body) {
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  const reply = await fetch(url, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(`${url} answered ${reply.status}: ${await reply.text()}`);
  return reply.json();
}

// A top-level function is called with its own name as the namespace.
const pathOf = (namespace, name) => (namespace && namespace !== name ? `${namespace}.${name}` : name);

function answerSearch(call, history) {
  const loaded = history
    .filter((item) => item.type === "tool_search_output")
    .flatMap((item) => item.tools)
    .flatMap((entry) => (entry.tools ?? [entry]).map((member) => pathOf(entry.name, member.name)));
  return send(`${project}/tool_search`, env.TOOLSEARCH_KEY, { ...call, options: { loaded } });
}

async function runCall(call) {
  const handler = handlers.get(pathOf(call.namespace, call.name));
  const result = handler ? await handler(JSON.parse(call.arguments)) : { error: "It cannot be run here." };
  return { type: "function_call_output", call_id: call.call_id, output: JSON.stringify(result) };
}

const { tools } = await send(`${project}/tools`, env.TOOLSEARCH_KEY);
const history = [{ role: "user", content: "When will order_42 arrive? Also, cancel invoice F-19." }];

for (let turn = 0; turn < 20; turn++) {
  const { output } = await send(responses, env.OPENAI_API_KEY, { model: "gpt-5.4", input: history, tools });
  const length = history.push(...output.map(({ created_by, ...item }) => item));
  for (const item of output) {
    if (item.type === "tool_search_call") history.push(await answerSearch(item, history));
    if (item.type === "function_call") history.push(await runCall(item));
    if (item.type === "message") console.log(item.content.map((part) => part.text ?? part.refusal).join(""));
  }
  if (history.length === length) break;
}
