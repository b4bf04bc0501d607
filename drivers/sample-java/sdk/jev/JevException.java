package jev;

/** The SDK's one error. It never quotes a reply, because a server may echo the key. */
public final class JevException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public enum Kind {
    /** The host gave something that cannot be used. */
    INPUT,
    /** No valid reply was to be had. */
    BACKEND,
    UNCALIBRATED
  }

  public final Kind kind;

  JevException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  static JevException input(String message) {
    return new JevException(Kind.INPUT, message);
  }

  static JevException backend(String message) {
    return new JevException(Kind.BACKEND, message);
  }
}
