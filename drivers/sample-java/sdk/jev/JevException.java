package jev;

/** The SDK's one error. It never quotes a reply, because a server may echo the key. */
public final class JevException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public enum Kind {
    /** The host gave something that cannot be used. */
    INPUT,
    /** No valid reply came, and none would have for any other input. */
    OUTAGE,
    /** There is no answer for this very input. */
    REFUSED,
    UNCALIBRATED
  }

  public final Kind kind;

  /** The HTTP status, or 0 if that was not the fault. */
  public final int status;

  JevException(Kind kind, String message, int status) {
    super(message);
    this.kind = kind;
    this.status = status;
  }

  JevException(Kind kind, String message) {
    this(kind, message, 0);
  }

  static JevException input(String message) {
    return new JevException(Kind.INPUT, message);
  }

  static JevException outage(String message) {
    return new JevException(Kind.OUTAGE, message);
  }

  static JevException refused(String message) {
    return new JevException(Kind.REFUSED, message);
  }
}
