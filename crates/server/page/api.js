// Talks to the server. Addresses are relative, so that the page works under any path.

/** How long an answer may take, in seconds. */
const PATIENCE = 15;
/** The statuses by which a proxy says that it got nothing from the server. */
const FROM_A_PROXY = [502, 503, 504];

/** A failure in plain words. Trying again cannot mend a request that the server has refused. */
export class Failure extends Error {
  constructor(message, { isRefusal = false } = {}) {
    super(message);
    this.isRefusal = isRefusal;
  }
}

function parsed(body) {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}

function failureOf(status, answer) {
  if (answer?.detail) {
    const isRefusal = status === 400 || status === 413;
    return new Failure(`The server could not do that: ${answer.detail}.`, { isRefusal });
  }
  if (FROM_A_PROXY.includes(status)) return new Failure(`The server is not available (error ${status}).`);
  return new Failure(`The answer did not come from labelprune (status ${status}).`);
}

async function call(path, { signal, ...options } = {}) {
  const deadline = AbortSignal.timeout(PATIENCE * 1000);
  let response;
  let body;
  try {
    response = await fetch(path, { ...options, signal: signal ? AbortSignal.any([signal, deadline]) : deadline });
    body = await response.text();
  } catch {
    if (deadline.aborted) throw new Failure(`The server did not answer within ${PATIENCE} seconds.`);
    throw new Failure("The server cannot be reached. It may have stopped.");
  }
  const answer = parsed(body);
  if (!response.ok || !answer) throw failureOf(response.status, answer);
  return answer;
}

export const describeModel = (signal) => call("health", { signal });

export async function findLabels(typed, limit, signal) {
  const answer = await call(`v1/labels?${new URLSearchParams({ q: typed, limit })}`, { signal });
  return answer.labels;
}

/** What one item gets, and why. Without a `cut`, the server's applies. */
export async function explain({ item, cut, about }, signal) {
  const body = JSON.stringify({ items: [item], explain: true, about, ...cut });
  const answer = await call("v1/predict", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
  return answer.items[0];
}

/** Runs one piece of work at a time, where each new one cancels the one before. */
export class Latest {
  /** Work waits this many milliseconds, in case another key follows. */
  static PAUSE = 40;
  /** After this many milliseconds the reader is told to wait. Any sooner would flicker. */
  static SLOW = 400;

  #controller = new AbortController();
  #slowTimer = null;

  cancel() {
    this.#controller.abort();
    clearTimeout(this.#slowTimer);
    this.#slowTimer = null;
  }

  /** Calls `done` with what `work` gives, or `failed`, and before that `slow` if it takes long. */
  async run({ work, slow, done, failed }) {
    this.#controller.abort();
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    // This timer outlives a cancelled piece, or else steady typing would never be told to wait.
    this.#slowTimer ??= setTimeout(slow, Latest.SLOW);
    await new Promise((resume) => setTimeout(resume, Latest.PAUSE));
    try {
      const result = await work(signal);
      if (!signal.aborted) done(result);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (!signal.aborted) failed(error);
    } finally {
      if (!signal.aborted) this.cancel();
    }
  }
}
