using System.Collections.Concurrent;

namespace Shop;

public sealed record Quote(double Rate);

public sealed record Order(int Id, double Total, string? Note);

public sealed class Orders(HttpClient rates)
{
    private static readonly string? Fault = Environment.GetEnvironmentVariable("FAULT");
    private static readonly ConcurrentBag<byte[]> Kept = [];

    public static async Task<string> Report()
    {
        await Task.Delay(30);
        if (Fault == "memory-leak") Kept.Add(Enumerable.Repeat((byte)1, 100_000).ToArray()); // FAULT:memory-leak
        return "Ready";
    }

    public async Task<List<Order>> List()
    {
        var quote = await rates.GetFromJsonAsync<Quote>("/rates/EUR?ms=2");
        List<Order> orders = [];
        for (var id = 1; id <= 30; id++)
        {
            if (Fault == "n-plus-one") quote = await rates.GetFromJsonAsync<Quote>("/rates/EUR?ms=2"); // FAULT:n-plus-one
            var note = Fault == "larger-reply" ? new string('n', 640) : null; // FAULT:larger-reply
            orders.Add(new(id, id * quote!.Rate, note));
        }
        return orders;
    }

    public async Task<double> Price(int id)
    {
        await Task.Yield();
        var quote = await rates.GetFromJsonAsync<Quote>($"/rates/EUR?ms={(Fault == "slow-call" ? 150 : 2)}"); // FAULT:slow-call
        return id * quote!.Rate;
    }
}
