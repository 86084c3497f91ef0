// A link carries the net in its fragment, which a browser sends to no server.

function linkTo({ source, name, row = {}, set = {}, row_text }) {
  const fields = new URLSearchParams({ net: source });
  if (name) fields.set("name", name);
  if (row_text) fields.set("input", row_text);
  for (const [key, value] of Object.entries(row)) fields.set(`row.${key}`, value);
  for (const [key, value] of Object.entries(set)) fields.set(`set.${key}`, value);
  return `${location.href.split("#")[0]}#${fields}`;
}

function linkedNet() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!fields.has("net")) return null;
  const under = (prefix) => {
    const own = [...fields].filter(([key]) => key.startsWith(prefix));
    return Object.fromEntries(own.map(([key, value]) => [key.slice(prefix.length), value]));
  };
  const name = fields.get("name") ?? "net.net";
  const row_text = fields.get("input") ?? undefined;
  return { source: fields.get("net"), name, row_text, row: under("row."), set: under("set.") };
}
