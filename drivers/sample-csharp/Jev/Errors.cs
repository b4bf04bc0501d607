namespace Jev;

/// <summary>The SDK's own error. It never quotes a server, which may echo the key.</summary>
public class JevException(string message) : Exception(message);

/// <summary>No valid reply came.</summary>
public sealed class BackendException(string message) : JevException(message)
{
    /// <summary>The HTTP status, if that was the fault.</summary>
    public int? Status { get; init; }

    /// <summary>Whether any other input would have failed too.</summary>
    public bool IsOutage { get; init; } = true;
}
