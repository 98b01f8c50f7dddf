// The statuses that the pages tell apart.

export const BAD_REQUEST = 400;
export const UNAUTHORIZED = 401;
export const NOT_FOUND = 404;
export const UNAVAILABLE = 503;
