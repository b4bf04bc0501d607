package jev;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import jev.JevException.Kind;

/** A service, with its key and the one retry policy. The timeout is for each attempt. */
public record Endpoint(String baseUrl, String apiKeyEnv, Duration timeout, int retries) {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);
  public static final int DEFAULT_RETRIES = 2;

  private static final double FIRST_BACKOFF_SECONDS = 0.25;
  private static final double LONGEST_WAIT_SECONDS = 30;

  /** It follows no redirect, so the key stays with its origin. */
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** The status is 0 if no whole reply came. */
  private record Attempt(int status, byte[] body, Optional<Double> secondsAsked, String summary) {
    static Attempt lost(String summary) {
      return new Attempt(0, new byte[0], Optional.empty(), summary);
    }

    static Attempt of(HttpResponse<byte[]> reply) {
      var asked =
          number(reply, "retry-after-ms")
              .map(ms -> ms / 1000)
              .or(() -> number(reply, "Retry-After"));
      return new Attempt(reply.statusCode(), reply.body(), asked, "HTTP " + reply.statusCode());
    }

    private static Optional<Double> number(HttpResponse<?> reply, String header) {
      var text = reply.headers().firstValue(header);
      return text.filter(digits -> digits.matches("\\d+(\\.\\d+)?")).map(Double::valueOf);
    }

    boolean retryable() {
      return status == 0 || status == 408 || status == 429 || status / 100 == 5;
    }

    double waitSeconds(int retried) {
      return secondsAsked.orElse(
          Math.min(Math.scalb(FIRST_BACKOFF_SECONDS, retried), LONGEST_WAIT_SECONDS));
    }

    /** The input can cause a firewall's 403, a 413, a 422, or the 400 for too many tokens. */
    JevException error() {
      boolean tooLarge = new String(body, UTF_8).contains("max_tokens_exceeded");
      boolean outage = !tooLarge && (retryable() || status == 400 || status == 401);
      return new JevException(outage ? Kind.OUTAGE : Kind.REFUSED, summary, status);
    }
  }

  JsonNode post(String path, byte[] body) {
    HttpRequest request = request(path, body);
    try {
      for (int retried = 0; ; retried++) {
        Attempt attempt = attempt(request);
        if (attempt.status() / 100 == 2) {
          return Json.read(attempt.body());
        }
        double wait = attempt.waitSeconds(retried);
        if (!attempt.retryable() || retried >= retries || wait > LONGEST_WAIT_SECONDS) {
          throw attempt.error();
        }
        Thread.sleep(Math.round(wait * 1000));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw JevException.input("the thread was interrupted");
    }
  }

  private HttpRequest request(String path, byte[] body) {
    String key = System.getenv().getOrDefault(apiKeyEnv, "").strip();
    // Checked here, because HttpRequest's own complaint would quote the key.
    if (!key.matches("[ -~]*")) {
      throw JevException.input("the API key is not printable ASCII");
    }
    var builder = HttpRequest.newBuilder().header("Content-Type", "application/json");
    if (!key.isEmpty()) {
      builder.header("Authorization", "Bearer " + key);
    }
    try {
      builder.uri(URI.create(baseUrl.replaceFirst("/+$", "") + path));
    } catch (IllegalArgumentException e) {
      throw JevException.input("the base URL is not an http or https URL");
    }
    return builder.POST(HttpRequest.BodyPublishers.ofByteArray(body)).build();
  }

  private Attempt attempt(HttpRequest request) throws InterruptedException {
    // HttpRequest.timeout ends with the headers, so a stalled body would outlast it.
    var pending = HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
    try {
      return Attempt.of(pending.get(timeout.toNanos(), TimeUnit.NANOSECONDS));
    } catch (TimeoutException e) {
      return Attempt.lost("timed out");
    } catch (ExecutionException e) {
      return Attempt.lost("the connection failed: " + e.getCause().getClass().getSimpleName());
    } finally {
      pending.cancel(true);
    }
  }
}
