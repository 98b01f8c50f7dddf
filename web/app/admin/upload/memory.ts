// What this browser remembers of each unfinished upload, in IndexedDB, so that a reload can go on with it.
//
// The server knows only the files that have begun. The list here says which others are to come, and tells the same
// file from another of its name and size. A page loses its files when it is reloaded, unless it has stored a copy.

import type { PickedFile } from "./picker";

/** Storing a file copies it. For a larger upload the browser has to ask for the files again. */
const MAX_COPIED_BYTES = 250e6;
const MAX_COPIED_FILES = 500;

const DATABASE = "terra-uploads";
/** Both are keyed by a delivery's id. */
const LISTS = "lists";
const COPIES = "copies";

export interface ExpectedFile {
  path: string;
  bytes: number;
  modified: number;
}

export const expected = ({ path, file }: PickedFile): ExpectedFile => ({
  path,
  bytes: file.size,
  modified: file.lastModified,
});

/** Gives undefined if the browser allows no storage or has no room. An upload works without it. */
function inStore<T>(store: string, use: (store: IDBObjectStore) => IDBRequest): Promise<T | undefined> {
  const done = new Promise<T>((resolve, reject) => {
    const opening = indexedDB.open(DATABASE);
    opening.onupgradeneeded = () => [LISTS, COPIES].map((name) => opening.result.createObjectStore(name));
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(store, "readwrite");
      transaction.onabort = reject;
      const request = use(transaction.objectStore(store));
      transaction.oncomplete = () => resolve(request.result as T);
      opening.result.close();
    };
  });
  return done.catch(() => undefined);
}

export const recallList = async (delivery: string): Promise<ExpectedFile[]> =>
  (await inStore<ExpectedFile[]>(LISTS, (store) => store.get(delivery))) ?? [];

export const recallCopies = async (delivery: string): Promise<PickedFile[]> =>
  (await inStore<PickedFile[]>(COPIES, (store) => store.get(delivery))) ?? [];

export const rememberList = (delivery: string, list: ExpectedFile[]): Promise<unknown> =>
  inStore(LISTS, (store) => store.put(list, delivery));

export async function rememberCopies(delivery: string, files: PickedFile[]): Promise<void> {
  const bytes = files.reduce((total, { file }) => total + file.size, 0);
  const isSmall = bytes <= MAX_COPIED_BYTES && files.length <= MAX_COPIED_FILES;
  await inStore(COPIES, (store) => (isSmall ? store.put(files, delivery) : store.delete(delivery)));
}

export async function forget(delivery: string): Promise<void> {
  await Promise.all([LISTS, COPIES].map((name) => inStore(name, (store) => store.delete(delivery))));
}

/** For the deliveries that the server has cleared. */
export async function forgetAllBut(deliveries: string[]): Promise<void> {
  const remembered = (await inStore<string[]>(LISTS, (store) => store.getAllKeys())) ?? [];
  await Promise.all(remembered.filter((id) => !deliveries.includes(id)).map(forget));
}
