// Paths are relative, so each request carries the token that is in the page's own address.

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function call(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, body && post).catch(() => {
    throw new ApiError("The review server has stopped. Start it again, and open its new address.", 0);
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(error ?? "The server refused this. If it was restarted, open its new address.", response.status);
}

const withoutBlanks = (query) => new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ""));

export const api = {
  run: () => call("run"),
  release: () => call("release"),
  retryRelease: () => call("release", {}),
  list: (query) => call(`records?${withoutBlanks(query)}`),
  show: (id) => call(`records/${encodeURIComponent(id)}`),
  decide: (record, decision) => call(`records/${record.id}`, { ...decision, version: record.version }),
};
