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

/** Makes a runner under which each task aborts the one before, so that a slow reply never replaces a newer one. */
export function latestOnly(onError: (error: unknown) => void): (task: (signal: AbortSignal) => Promise<void>) => void {
  let running: AbortController | undefined;
  return (task) => {
    running?.abort();
    running = new AbortController();
    const { signal } = running;
    task(signal).catch((error: unknown) => {
      if (!signal.aborted) onError(error);
    });
  };
}
