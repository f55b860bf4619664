using System.Collections.Concurrent;

namespace LoadLab.Api.Database;

/// <summary>
/// Opens connections as they are needed, up to a limit. A caller that gives up leaves the line for a connection, but a
/// query that was sent runs to its end: its connection comes back clean, and both routes cost the database the same.
/// </summary>
public sealed class ConnectionPool(string connectionString, int size) : IDisposable
{
    private readonly SemaphoreSlim freeSlots = new(size);
    private readonly ConcurrentStack<Connection> idle = new();

    public Product[] Query(string query, CancellationToken cancellation)
    {
        freeSlots.Wait(cancellation);
        using var lease = new Lease(this);
        if (!lease.Connection.IsOpen) lease.Connection.Open(connectionString);
        var rows = lease.Connection.Query(query);
        lease.IsReusable = true;
        return rows;
    }

    public async Task<Product[]> QueryAsync(string query, CancellationToken cancellation)
    {
        await freeSlots.WaitAsync(cancellation);
        using var lease = new Lease(this);
        if (!lease.Connection.IsOpen) await lease.Connection.OpenAsync(connectionString, cancellation);
        var rows = await lease.Connection.QueryAsync(query);
        lease.IsReusable = true;
        return rows;
    }

    public void Dispose()
    {
        while (idle.TryPop(out var connection)) connection.Dispose();
        freeSlots.Dispose();
    }

    private Connection TakeIdleOrNew()
    {
        while (idle.TryPop(out var connection))
        {
            if (!connection.WasEndedByServer) return connection;
            connection.Dispose();
        }
        return new Connection();
    }

    /// <summary>Gives back its slot however the query ends, and its connection only if the query succeeded.</summary>
    private sealed class Lease(ConnectionPool pool) : IDisposable
    {
        internal Connection Connection { get; } = pool.TakeIdleOrNew();

        internal bool IsReusable { get; set; }

        public void Dispose()
        {
            if (IsReusable) pool.idle.Push(Connection);
            else Connection.Dispose();
            pool.freeSlots.Release();
        }
    }
}
