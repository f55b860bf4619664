using Microsoft.AspNetCore.Mvc;

namespace LoadLab.Api.Controllers;

public sealed record Seller(string Name, int Orders, decimal Revenue);

/// <summary>A page with work of its own, so that the server and not the load generator sets the capacity.</summary>
[ApiController]
public sealed class HomeController : Controller
{
    private const int OrderCount = 3000;
    private const int ProductCount = 500;
    private const int ShownRows = 20;

    private static readonly (string Product, decimal Price)[] Orders = Enumerable.Range(0, OrderCount)
        .Select(order => ($"Product {order * 7919 % ProductCount}", order * 104_729 % 9973 / 100m))
        .ToArray();

    [HttpGet("/")]
    public async Task<ViewResult> Index([FromQuery] Cost cost)
    {
        cost.Compute();
        await Task.Delay(cost.WaitMs ?? 0);
        var bestSellers = Orders
            .GroupBy(order => order.Product, order => order.Price)
            .Select(prices => new Seller(prices.Key, prices.Count(), prices.Sum()))
            .OrderByDescending(seller => seller.Revenue)
            .Take(ShownRows);
        return View(bestSellers.ToList());
    }
}
