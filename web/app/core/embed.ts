// Whether the map is inside another page, and the addresses of the two forms of one view.

const PARAMETER = "embed";

export const isEmbedded = new URLSearchParams(location.search).has(PARAMETER);

export function fullMapLink(link: string): string {
  const address = new URL(link);
  address.searchParams.delete(PARAMETER);
  return address.href;
}

/** It has no token, since whoever can read the host page can read its iframe's address. */
export function embeddedLink(link: string): string {
  return Object.assign(new URL(link), { search: PARAMETER }).href;
}
