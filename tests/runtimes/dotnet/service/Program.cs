// A service that knows nothing of the probe. FAULT picks what is wrong with /orders.
using Shop;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.ClearProviders();
builder.Services.AddControllers();
builder.Services.AddSingleton(new OrderService(Environment.GetEnvironmentVariable("FAULT") ?? "none"));
builder.Services.AddHostedService<Housekeeping>();

var app = builder.Build();
app.MapGet("/health", () => "OK");
app.MapGet("/a", () => new { Name = "a" });
app.MapGet("/b", async () =>
{
    await Task.Delay(5);
    return "b";
});
app.MapControllers();

// Each blocks in a kind of method that the compiler renames.
app.MapGet("/names/lambda", () => Thread.Sleep(50));
app.MapGet("/names/local", Pause);
app.MapGet("/names/async", async () =>
{
    await Task.Delay(1);
    Thread.Sleep(50); // After an await
});
app.MapGet("/names/native", () => Native.Block());
app.MapGet("/lazy", () => Catalogue.Read());

app.Run($"http://127.0.0.1:{Environment.GetEnvironmentVariable("PORT")}");

static void Pause() => Thread.Sleep(50);
