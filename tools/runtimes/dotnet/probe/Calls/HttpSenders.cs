using System;
using System.Diagnostics.Tracing;

namespace LoadLab.Probe.Calls;

/// <summary>Calls back as HttpClient takes a request, on the caller's stack and in the context that sends it.</summary>
internal sealed class HttpSenders(Action onStart) : EventListener
{
    protected override void OnEventSourceCreated(EventSource eventSource)
    {
        if (eventSource.Name == "System.Net.Http") EnableEvents(eventSource, EventLevel.Informational);
    }

    protected override void OnEventWritten(EventWrittenEventArgs eventData)
    {
        if (eventData.EventName == "RequestStart") onStart();
    }
}
