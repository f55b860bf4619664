using System;
using System.IO;
using System.Threading;
using LoadLab.Probe;
using LoadLab.Probe.Calls;
using LoadLab.Probe.Stacks;
using LoadLab.Probe.Symbols;

/// <summary>The runtime looks for this name, outside any namespace, and calls it before the program's Main.</summary>
internal static class StartupHook
{
    public static void Initialize()
    {
        Guarded("is not recording", () =>
        {
            if (IsPartOfSdk(new DirectoryInfo(AppContext.BaseDirectory))) return;
            if (Setting("LOADLAB_PROBE_CORES") is { } count) Guarded("did not pin the process", () => Cores.Pin(count));

            var recorder = new Recorder(Setting("LOADLAB_PROBE_FILE"));
            // A timer would wait in the queue that it is there to measure.
            Start("loadlab probe", () => Guarded("stopped recording", recorder.Run));
            if (Setting("LOADLAB_LOADED_FILE") is { } list)
            {
                var loaded = new LoadedFiles(new LineFile(list, "LOADLAB_LOADED_FILE"));
                Start("loadlab loaded", () => Guarded("stopped listing assemblies", loaded.Run));
            }
            if (Setting("LOADLAB_STACKS_FILE") is { } file) StartStacks(new LineFile(file, "LOADLAB_STACKS_FILE"), recorder);
            if (Setting("LOADLAB_CALLS_FILE") is { } calls) StartCalls(new EventFile(new LineFile(calls, "LOADLAB_CALLS_FILE")));
        });
    }

    private static void StartCalls(EventFile events)
    {
        var calls = new CallRecorder(events);
        calls.Listen(new OwnCode(FindProject()));
        Start("loadlab calls", () => Guarded("stopped recording calls", events.Run));
        Start("loadlab heap", () => Guarded("stopped measuring the heap", calls.Run));
    }

    private static string? FindProject() =>
        Setting("LOADLAB_PROJECT") is { } folder ? Path.GetFullPath(folder + Path.DirectorySeparatorChar) : null;

    private static void StartStacks(LineFile file, Recorder recorder)
    {
        var project = FindProject();
        var code = new CodeMap();
        var listening = new ManualResetEventSlim();
        var failed = new CancellationTokenSource();

        void StartPart(string name, Action part) => Start(name, () => Guarded("stopped sampling stacks", () =>
        {
            try
            {
                part();
            }
            catch (Exception error)
            {
                if (!failed.IsCancellationRequested) recorder.AppendProblem($"The .NET probe cannot sample stacks: {error.GetBaseException().Message}");
                failed.Cancel();
                listening.Set();
            }
        }));

        StartPart("loadlab symbols", () => CodeEvents.Follow(code, listening.Set, failed.Token));
        // The lines of code that is compiled before that would stay unknown.
        listening.Wait(TimeSpan.FromSeconds(2));
        StartPart("loadlab stacks", () =>
        {
            listening.Wait();
            if (failed.IsCancellationRequested) return;
            CodeEvents.CatchUp(code);
            new Sampler(new StackReader(code, new OwnCode(project)), new StackFile(file)).Run(failed.Token);
        });
    }

    private static void Start(string name, ThreadStart work) => new Thread(work) { IsBackground = true, Name = name }.Start();

    /// <summary>`dotnet run`, `dotnet watch`, MSBuild and the compilers inherit the hook, but are not the service.</summary>
    private static bool IsPartOfSdk(DirectoryInfo? folder) =>
        folder is not null
        && (File.Exists(Path.Combine(folder.FullName, "Microsoft.NETCoreSdk.BundledVersions.props"))
            || IsPartOfSdk(folder.Parent));

    private static string? Setting(string name) =>
        Environment.GetEnvironmentVariable(name)?.Trim() is { Length: > 0 } text ? text : null;

    /// <summary>An exception that left the hook or its thread would end the host.</summary>
    private static void Guarded(string consequence, Action action)
    {
        try
        {
            action();
        }
        catch (Exception error)
        {
            Warning.Write($"{consequence}: {error.Message}");
        }
    }
}
