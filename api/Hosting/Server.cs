using System.Net;
using System.Net.Sockets;
using LoadLab.Api.Database;
using Microsoft.AspNetCore.DataProtection;
using Microsoft.Extensions.DependencyInjection.Extensions;

namespace LoadLab.Api.Hosting;

public static class Server
{
    private const string HealthPath = "/health";

    public static WebApplication Start(Settings settings)
    {
        try
        {
            var app = Build(settings);
            app.Start();
            return app;
        }
        catch (Exception error) when (error is IOException or SocketException or ArgumentOutOfRangeException)
        {
            var cause = error.GetBaseException().Message.Split('\n')[0].TrimEnd('\r', '.');
            throw new SettingException(
                $"Cannot listen on {settings.Addresses}: {cause}. Choose another LOADLAB_PORT or LOADLAB_SOCKET.");
        }
    }

    private static WebApplication Build(Settings settings)
    {
        // The empty builder reads no ASPNETCORE_URLS, Kestrel__Endpoints or appsettings.json, so none adds an address.
        var builder = WebApplication.CreateEmptyBuilder(new() { ContentRootPath = AppContext.BaseDirectory });
        builder.WebHost.UseKestrelCore().ConfigureKestrel(kestrel =>
        {
            if (settings.Port is { } port) kestrel.Listen(IPAddress.Loopback, port);
            if (settings.SocketPath is { } path) kestrel.ListenUnixSocket(path);
        });

        builder.Logging.AddSimpleConsole(console => console.SingleLine = true)
            .SetMinimumLevel(LogLevel.Warning)
            // Start reports a failure to listen, without the stack trace.
            .AddFilter("Microsoft.Extensions.Hosting", LogLevel.None)
            // While this category is on at any level, every request pays for a logging scope and an Activity.
            .AddFilter("Microsoft.AspNetCore.Hosting.Diagnostics", LogLevel.None);

        builder.Services.AddControllersWithViews()
            .AddJsonOptions(json => json.JsonSerializerOptions.PropertyNamingPolicy = null);
        // Views bring data protection, whose provider and hosted service would each write to the home folder.
        builder.Services.AddDataProtection().UseEphemeralDataProtectionProvider();
        builder.Services.RemoveAll<IHostedService>();

        if (settings.Database is { } connectionString)
        {
            Libpq.Load(settings.LibpqPath);
            builder.Services.AddSingleton(_ => new ConnectionPool(connectionString, settings.DatabasePoolSize));
        }

        var app = builder.Build();
        if (settings.QueueLimit > 0) app.Use(next => RefuseAboveQueueLimit(settings.QueueLimit, next));
        app.UseRouting();
        app.MapGet(HealthPath, () => "OK");
        app.MapControllers();
        return app;
    }

    // Stands in for the request queue of IIS. Counting requests in flight would never fire: starved requests wait in
    // the pool's queue, before any middleware sees them.
    private static RequestDelegate RefuseAboveQueueLimit(int limit, RequestDelegate next) => context =>
    {
        if (ThreadPool.PendingWorkItemCount <= limit || context.Request.Path == HealthPath) return next(context);
        context.Response.StatusCode = StatusCodes.Status503ServiceUnavailable;
        return context.Response.WriteAsync("The request queue is full.");
    };
}
