const SECONDS = 60;

// Resolves to the reply's JSON, or fails with a message for the reader.
export async function request(route, body) {
  const stopper = new AbortController();
  const timer = setTimeout(() => stopper.abort(), 1000 * SECONDS);
  const sent = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let reply, text;
  try {
    reply = await fetch(route, { ...sent, signal: stopper.signal });
    text = await reply.text();
  } catch {
    throw new Error(stopper.signal.aborted ? `The server did not answer in ${SECONDS} seconds.` : "The server cannot be reached.");
  } finally {
    clearTimeout(timer);
  }
  let content;
  try {
    content = JSON.parse(text);
  } catch {
    throw new Error(`The reply had status ${reply.status}, and was no answer. The server, or a proxy before it, has failed or wants a login.`);
  }
  if (!reply.ok) throw new Error(typeof content?.detail === "string" ? content.detail : `The server failed with status ${reply.status}.`);
  return content;
}
