// The shop of ../../calls/shop.js, as far as it goes without NuGet: it has no database, and asks RATES_URL instead.
using Shop;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.ClearProviders();
builder.Services.AddHttpClient<Orders>(client => client.BaseAddress = new Uri(Environment.GetEnvironmentVariable("RATES_URL")!));

var app = builder.Build();
app.MapGet("/health", () => "OK");
app.MapGet("/orders", (Orders orders) => orders.List());
app.MapGet("/events/{id}", (int id) => new[] { new { OrderId = id, Kind = "shipped" } });
app.MapGet("/price/{id}", (int id, Orders orders) => orders.Price(id));
app.MapGet("/report", Orders.Report);
app.MapGet("/announced", Announced.Ask);
app.Run($"http://127.0.0.1:{Environment.GetEnvironmentVariable("PORT")}");
