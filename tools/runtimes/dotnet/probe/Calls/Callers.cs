using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Threading;
using LoadLab.Probe.Symbols;

namespace LoadLab.Probe.Calls;

/// <summary>The request, and the user's frames, on whose behalf a call is made.</summary>
internal sealed class Callers(EventFile events, OwnCode own)
{
    private const int MostFrames = 6;
    // A timer that a request left behind does not work for that request for ever.
    private const int AfterReplyMs = 1000;

    private readonly AsyncLocal<Request?> current = new();
    private readonly AsyncLocal<List<Json.Raw>?> sending = new();
    private readonly ConcurrentDictionary<(MethodBase, int), Place?> places = new();
    private volatile bool hasSources;

    internal void BeginRequest(string? label, string route)
    {
        current.Value = new Request(events.NextId());
        events.Write("request", ("id", current.Value.Id), ("label", label), ("route", route));
    }

    internal void EndRequest()
    {
        if (current.Value is not { } request) return;
        request.EndedMs = events.NowMs;
        events.End(request.Id);
    }

    /// <summary>As HttpClient takes a request. Its handlers may yield, retry or redirect before it goes out.</summary>
    internal void NoteSender() => sending.Value = ReadFrames();

    /// <summary>The fields that every call begins with.</summary>
    internal (string, object?)[] Describe(long id, CallKind kind)
    {
        var request = current.Value is { } last && events.NowMs < last.EndedMs + AfterReplyMs ? last : null;
        var frames = (kind == CallKind.Http ? sending.Value : null) ?? ReadFrames();
        if (request is not null && kind != CallKind.Http)
        {
            // A library that had to wait for a connection runs its query with no frame of the user's.
            var waiting = Interlocked.Exchange(ref request.WaitingFrames, kind == CallKind.Wait ? frames : null);
            if (frames.Count == 0 && kind == CallKind.Query) frames = waiting ?? frames;
        }
        return [("id", id), ("request", request?.Id), ("frames", frames)];
    }

    private List<Json.Raw> ReadFrames()
    {
        List<Place> frames = [];
        foreach (var frame in new StackTrace(fNeedFileInfo: false).GetFrames())
        {
            if (frame.GetMethod() is not { DeclaringType: { } type } method) continue;
            // Below a continuation lies whatever completed its task, which may be another request.
            if (type == typeof(ExecutionContext)) break;
            if (places.GetOrAdd((method, frame.GetILOffset()), Locate) is { } place) frames.Add(place);
        }
        // Beside code with symbols, an assembly without them is a library that was copied into the project.
        if (frames.Exists(place => place.HasSource)) hasSources = true;
        return [.. frames.Where(place => place.HasSource == hasSources).Take(MostFrames).Select(place => place.Frame)];
    }

    private Place? Locate((MethodBase Method, int IlOffset) place)
    {
        var (method, ilOffset) = place;
        lock (own)
        {
            return own.Locate(method.Module.FullyQualifiedName, method.MetadataToken, ilOffset < 0 ? null : ilOffset) is var (file, line)
                ? new Place(file is not null, Json.Object(("function", Names.Readable(Methods.TypeOf(method), method.Name)), ("file", file), ("line", line)))
                : null;
        }
    }

    private sealed class Place(bool hasSource, string json)
    {
        internal bool HasSource => hasSource;
        internal Json.Raw Frame { get; } = new(json);
    }

    private sealed class Request(long id)
    {
        internal List<Json.Raw>? WaitingFrames;

        internal long Id => id;
        internal double EndedMs { get; set; } = double.PositiveInfinity;
    }
}

internal enum CallKind
{
    Query,
    Http,
    Wait,
}
