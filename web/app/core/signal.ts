import { isTemporary } from "./server";

/** A piece of plain data that tells its watchers when it changes. */
export class Signal<T> {
  #value: T;
  readonly #listeners: (() => void)[] = [];

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  /** Does nothing if the new value equals the old one, so that polling redraws nothing. */
  set(value: T): void {
    if (JSON.stringify(value) === JSON.stringify(this.#value)) return;
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }

  listen(listener: () => void): void {
    this.#listeners.push(listener);
  }
}

/** Runs `effect` now, and once after each batch of changes to the signals. */
export function watch(signals: Pick<Signal<unknown>, "listen">[], effect: () => void): void {
  let queued = false;
  const queue = (): void => {
    if (queued) return;
    queued = true;
    queueMicrotask(() => {
      queued = false;
      effect();
    });
  };
  for (const signal of signals) signal.listen(queue);
  effect();
}

type Task = (signal: AbortSignal) => Promise<void>;

/** For each runner whose last task failed because the server was down or busy, what runs that task again. */
const unanswered = new Map<object, () => void>();

/** To be called whenever the server is known to answer, so that the page catches up after an outage. */
export function retryUnanswered(): void {
  for (const retry of [...unanswered.values()]) retry();
}

/** Makes a runner under which each task aborts the one before, so that a slow reply never replaces a newer one. */
export function latestOnly(onError: (error: unknown) => void): (task: Task) => void {
  let running: AbortController | undefined;
  return function run(task) {
    unanswered.delete(run);
    running?.abort();
    running = new AbortController();
    const { signal } = running;
    task(signal).catch((error: unknown) => {
      if (signal.aborted) return;
      if (isTemporary(error)) unanswered.set(run, () => run(task));
      onError(error);
    });
  };
}
