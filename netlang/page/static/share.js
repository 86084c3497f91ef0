// A link carries the net in its fragment, which a browser sends to no server.

function linkTo({ source, name, row = {}, set = {} }) {
  const fields = new URLSearchParams({ net: source });
  if (name) fields.set("name", name);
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
  return { source: fields.get("net"), name, row: under("row."), set: under("set.") };
}
