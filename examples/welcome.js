// Calls greet.ts and counter.js of its own namespace, which need no route.
module.exports = async ({ request, invoke }) => {
  const query = { name: request.query.name };
  const greeting = await invoke('greet', { query });
  if (!greeting.ok) return greeting;
  // This returns once the call is stored. The platform makes it, and tries again if it fails.
  const { invocationId } = await invoke('counter', { query, async: true });
  return { status: 200, body: { ...(await greeting.json()), invocationId } };
};
