using System.Runtime.InteropServices;

namespace LoadLab.Api.Hosting;

/// <summary>
/// Exits on the signal's own thread. The host's orderly shutdown runs on the thread pool, where it would wait behind
/// every starved request.
/// </summary>
public sealed class PromptStop(string? socketPath) : IDisposable
{
    private readonly PosixSignalRegistration[] registrations = Array.ConvertAll(
        [PosixSignal.SIGTERM, PosixSignal.SIGINT],
        signal => PosixSignalRegistration.Create(signal, _ =>
        {
            if (socketPath is not null && File.Exists(socketPath)) File.Delete(socketPath);
            Environment.Exit(0);
        }));

    public void Dispose()
    {
        foreach (var registration in registrations) registration.Dispose();
    }
}
