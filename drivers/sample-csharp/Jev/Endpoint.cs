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
            string fault;
            var pause = Math.Min(Math.ScaleB(FirstBackoffSeconds, attempt), LongestWaitSeconds);
            try
            {
                using var response = await SendAsync(path, key, body);
                if (response.IsSuccessStatusCode) return await response.Content.ReadAsByteArrayAsync();
                var status = (int)response.StatusCode;
                fault = $"HTTP {status}";
                if (status is not (408 or 429 or >= 500)) throw new BackendException(fault);
                pause = response.Headers.RetryAfter?.Delta?.TotalSeconds ?? pause;
            }
            catch (HttpRequestException error)
            {
                fault = $"no whole reply: {error.HttpRequestError}";
            }
            catch (OperationCanceledException)
            {
                fault = "no whole reply: timed out";
            }
            if (attempt >= Retries || pause > LongestWaitSeconds) throw new BackendException(fault);
            await Task.Delay(TimeSpan.FromSeconds(pause));
        }
    }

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
