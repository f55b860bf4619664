using System.Globalization;

namespace LoadLab.Api.Hosting;

/// <summary>A setting that cannot be used. The message gives the cause and the next step.</summary>
public sealed class SettingException(string message) : Exception(message);

public sealed record Settings(
    int? Port,
    string? SocketPath,
    int QueueLimit,
    string? Database,
    string? LibpqPath,
    int DatabasePoolSize)
{
    private const int DefaultPort = 5080;

    public string Addresses => string.Join(" and ", new[]
    {
        Port is null ? null : $"http://127.0.0.1:{Port}",
        SocketPath is null ? null : $"unix:{SocketPath}",
    }.OfType<string>());

    public static Settings FromEnvironment()
    {
        var socketPath = Text("LOADLAB_SOCKET") is { } path ? Path.GetFullPath(path) : null;
        return new Settings(
            Port: Number("LOADLAB_PORT", 1, ushort.MaxValue) ?? (socketPath is null ? DefaultPort : null),
            SocketPath: socketPath,
            QueueLimit: Number("LOADLAB_QUEUE_LIMIT", 0, int.MaxValue) ?? 0,
            Database: Text("LOADLAB_DATABASE"),
            LibpqPath: Text("LOADLAB_LIBPQ"),
            DatabasePoolSize: Number("LOADLAB_DATABASE_POOL", 1, 10_000) ?? 200);
    }

    private static string? Text(string name) =>
        Environment.GetEnvironmentVariable(name)?.Trim() is { Length: > 0 } text ? text : null;

    private static int? Number(string name, int lowest, int highest)
    {
        if (Text(name) is not { } text) return null;
        return int.TryParse(text, CultureInfo.InvariantCulture, out var number) && number >= lowest && number <= highest
            ? number
            : throw new SettingException($"{name} is \"{text}\". Give a whole number from {lowest} to {highest}.");
    }
}
