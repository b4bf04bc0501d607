/** The SDK's own error. It never quotes a server, which may echo the key. */
export class JevError extends Error {
  name = this.constructor.name;

  /** `status` is the HTTP status, if a reply with one was the cause. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** The service would have failed any other request too. Only on this may a guard fail open. */
export class BackendError extends JevError {}
