namespace Jev;

/// <summary>The SDK's own error. It never quotes a server, which may echo the key.</summary>
public class JevException(string message) : Exception(message);

/// <summary>No valid reply came. This is the only error on which a guard may fail open.</summary>
public sealed class BackendException(string message) : JevException(message);
