/** The SDK's own error. It never quotes a server, which may echo the key. */
export class JevError extends Error {
  name = this.constructor.name;
}

/** No valid reply came. This is the only error on which a guard may fail open. */
export class BackendError extends JevError {}
