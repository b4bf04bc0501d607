using System.Globalization;

namespace Jev;

/// <summary>A model behind a URL.</summary>
public sealed record Endpoint(string BaseUrl, string Model, string ApiKeyEnv)
{
    const double FirstBackoffSeconds = 0.25, LongestWaitSeconds = 30;

    static readonly HttpClient Client = new(new SocketsHttpHandler { AllowAutoRedirect = false, UseCookies = false })
    {
        Timeout = System.Threading.Timeout.InfiniteTimeSpan,
    };

    /// <summary>For each attempt, to the last byte of its reply.</summary>
    public TimeSpan Timeout { get; init; } = TimeSpan.FromSeconds(10);

    public int Retries { get; init; } = 2;

    internal async Task<byte[]> PostAsync(string path, byte[] body)
    {
        var key = Environment.GetEnvironmentVariable(ApiKeyEnv)?.Trim() ?? "";
        // Checked here, because HttpClient's own complaint may quote the key.
        if (key == "" || key.Any(unit => unit is <= ' ' or > '~'))
            throw new JevException("the API key is unset, or is not visible ASCII");
        for (var attempt = 0; ; attempt++)
        {
            BackendException fault;
            var pause = Math.Min(Math.ScaleB(FirstBackoffSeconds, attempt), LongestWaitSeconds);
            try
            {
                using var response = await SendAsync(path, key, body);
                if (response.IsSuccessStatusCode) return await response.Content.ReadAsByteArrayAsync();
                fault = StatusError((int)response.StatusCode, await response.Content.ReadAsByteArrayAsync());
                if (!IsRetryable((int)response.StatusCode)) throw fault;
                pause = SecondsAsked(response) ?? pause;
            }
            catch (HttpRequestException error)
            {
                fault = new($"no whole reply: {error.HttpRequestError}");
            }
            catch (OperationCanceledException)
            {
                fault = new("no whole reply: timed out");
            }
            if (attempt >= Retries || pause > LongestWaitSeconds) throw fault;
            await Task.Delay(TimeSpan.FromSeconds(pause));
        }
    }

    static bool IsRetryable(int status) => status is 408 or 429 or >= 500;

    /// <summary>The input can cause a firewall's 403, a 413, a 422, or the 400 for too many tokens.</summary>
    static BackendException StatusError(int status, byte[] body) => new($"HTTP {status}")
    {
        Status = status,
        IsOutage = (IsRetryable(status) || status is 400 or 401) && body.AsSpan().IndexOf("max_tokens_exceeded"u8) < 0,
    };

    static double? SecondsAsked(HttpResponseMessage response) =>
        response.Headers.TryGetValues("retry-after-ms", out var values)
        && double.TryParse(values.First(), NumberStyles.Float, CultureInfo.InvariantCulture, out var ms) && ms >= 0
            ? ms / 1000
            : response.Headers.RetryAfter?.Delta?.TotalSeconds;

    async Task<HttpResponseMessage> SendAsync(string path, string key, byte[] body)
    {
        using var deadline = new CancellationTokenSource(Timeout);
        using var request = new HttpRequestMessage(HttpMethod.Post, BaseUrl.TrimEnd('/') + path)
        {
            Headers = { Authorization = new("Bearer", key) },
            Content = new ByteArrayContent(body) { Headers = { ContentType = new("application/json") } },
        };
        return await Client.SendAsync(request, HttpCompletionOption.ResponseContentRead, deadline.Token);
    }
}
