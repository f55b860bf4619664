using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace LoadLab.Probe.Calls;

/// <summary>What ASP.NET Core, HttpClient, EF Core and SqlClient announce through a DiagnosticListener.</summary>
internal sealed class Announcements(EventFile events, Callers callers, Action onRequest)
{
    private const string Hosting = "Microsoft.AspNetCore.Hosting.";
    private const string EfCommand = "Microsoft.EntityFrameworkCore.Database.Command.Command";

    private static readonly string[] Sources =
        ["Microsoft.AspNetCore", "HttpHandlerDiagnosticListener", "Microsoft.EntityFrameworkCore", "SqlClientDiagnosticListener"];

    private readonly Dictionary<string, Action<object>> handlers = [];
    /// <summary>The calls that have not ended, by the Guid that their source gave them.</summary>
    private readonly ConcurrentDictionary<object, long> open = new();

    internal void Listen()
    {
        On(Hosting + "BeginRequest", BeginRequest);
        On(Hosting + "EndRequest", _ => callers.EndRequest());
        On(Hosting + "UnhandledException", _ => callers.EndRequest());

        On("System.Net.Http.Request", BeginHttp);
        On("System.Net.Http.Response", data => End(data, "LoggingRequestId", data.Read("RequestTaskStatus") is not TaskStatus.RanToCompletion));

        On(EfCommand + "Executing", data =>
        {
            // Such a driver announces the same command itself.
            if (!Drivers.Announces(data.Read("Command")!.GetType().Assembly)) BeginQuery(data, "CommandId");
        });
        foreach (var ending in new[] { "Executed", "Error", "Canceled" }) On(EfCommand + ending, data => End(data, "CommandId", ending != "Executed"));

        foreach (var prefix in new[] { "Microsoft.Data.SqlClient.WriteCommand", "System.Data.SqlClient.WriteCommand" })
        {
            On(prefix + "Before", data => BeginQuery(data, "OperationId"));
            foreach (var ending in new[] { "After", "Error" }) On(prefix + ending, data => End(data, "OperationId", ending != "After"));
        }
        Diagnostics.Subscribe(handlers, Sources.Contains);
    }

    private void On(string name, Action<object> handle) => handlers[name] = data => events.Guard(() => handle(data));

    private void BeginRequest(object data)
    {
        var request = data.Read("httpContext")!.Read("Request")!;
        var indexer = request.GetType().GetProperty("Headers").PropertyType.GetProperty("Item");
        var label = indexer.GetValue(request.Read("Headers"), ["Loadlab-Label"]).ToString();
        callers.BeginRequest(label == "" ? null : label, $"{request.Read("Method")} {request.Read("PathBase")}{request.Read("Path")}");
        onRequest();
    }

    private void BeginHttp(object data)
    {
        var request = data.Read("Request")!;
        if (request.Read("RequestUri") is not Uri { IsAbsoluteUri: true } address) return;
        var url = address.GetComponents(UriComponents.SchemeAndServer | UriComponents.Path, UriFormat.UriEscaped);
        events.Write("http", [.. Begin(data, "LoggingRequestId", CallKind.Http), ("method", $"{request.Read("Method")}"), ("url", url)]);
    }

    private void BeginQuery(object data, string key)
    {
        if (data.Read("Command") is not { } command) return;
        var query = Drivers.DescribeQuery($"{command.Read("CommandText")}", command.GetType().Namespace);
        events.Write("query", [.. Begin(data, key, CallKind.Query), .. query]);
    }

    private (string, object?)[] Begin(object data, string key, CallKind kind) => callers.Describe(open[data.Read(key)!] = events.NextId(), kind);

    private void End(object data, string key, bool hasFailed)
    {
        if (open.TryRemove(data.Read(key)!, out var id)) events.End(id, hasFailed);
    }
}
