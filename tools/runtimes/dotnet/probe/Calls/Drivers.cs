using System;
using System.Linq;
using System.Reflection;

namespace LoadLab.Probe.Calls;

/// <summary>The libraries through which a service may make calls, by the names of their assemblies.</summary>
internal static class Drivers
{
    private const int LongestStatement = 8000;

    private static readonly string[] Announcing =
        ["System.Net.Http", "Npgsql", "MySqlConnector", "MySql.Data", "Microsoft.Data.SqlClient", "System.Data.SqlClient"];

    private static readonly string[] SeenOnlyThroughEf =
        ["Microsoft.Data.Sqlite", "System.Data.SQLite", "Oracle.ManagedDataAccess", "FirebirdSql.Data.FirebirdClient", "System.Data.Odbc"];

    private static readonly string[] Silent =
        ["StackExchange.Redis", "ServiceStack.Redis", "MongoDB.Driver", "Cassandra", "Couchbase.NetClient", "Neo4j.Driver", "LiteDB", "Grpc.Core"];

    private static readonly (string Sign, string System)[] Systems =
        [("npgsql", "postgresql"), ("mysql", "mysql"), ("connector-net", "mysql"), ("sqlite", "sqlite"), ("sqlclient", "mssql")];

    internal static bool Announces(Assembly assembly) => Announcing.Contains(assembly.GetName().Name);

    internal static bool IsClient(Assembly assembly) => Announcing.Concat(SeenOnlyThroughEf).Concat(Silent).Contains(assembly.GetName().Name);

    internal static string[] ListUnhooked()
    {
        var loaded = AppDomain.CurrentDomain.GetAssemblies().Select(assembly => assembly.GetName().Name).ToArray();
        return [.. Silent.Concat(loaded.Contains("Microsoft.EntityFrameworkCore.Relational") ? [] : SeenOnlyThroughEf).Intersect(loaded)];
    }

    /// <summary>`origin` names the database system, or its driver.</summary>
    internal static (string, object?)[] DescribeQuery(string text, string origin)
    {
        var name = origin.ToLowerInvariant();
        var system = Systems.FirstOrDefault(entry => name.Contains(entry.Sign)).System ?? name;
        return [("statement", text.Substring(0, Math.Min(text.Length, LongestStatement))), ("system", system)];
    }
}
