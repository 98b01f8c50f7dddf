/** Browsers that are set to block site data throw on any use of storage; a choice then lasts for one visit. */
export function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {
    return;
  }
}
