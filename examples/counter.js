// Deploy it with --state. No count is lost, however many calls and instances add to it at once.
module.exports = async ({ request, state }) => {
  const name = String(request.query.name ?? 'world');
  const count = await state.update(`visits/${name}`, (visits = 0) => visits + 1);
  return { status: 200, body: { name, count } };
};
