using LoadLab.Api.Database;
using Microsoft.AspNetCore.Mvc;
using Microsoft.AspNetCore.Mvc.Filters;

namespace LoadLab.Api.Controllers;

/// <summary>The same slow query through the blocking and the non-blocking calls of one driver.</summary>
[ApiController]
[Route("api/db")]
public sealed class DatabaseController(ConnectionPool? pool = null) : Controller
{
    private const int DefaultWaitMs = 5000;

    [HttpGet("sync")]
    public Product[] Blocking([FromQuery] Cost cost)
    {
        cost.Compute();
        return pool!.Query(SlowSelect(cost), HttpContext.RequestAborted);
    }

    [HttpGet("async")]
    public async Task<Product[]> Awaiting([FromQuery] Cost cost)
    {
        cost.Compute();
        return await pool!.QueryAsync(SlowSelect(cost), HttpContext.RequestAborted);
    }

    public override void OnActionExecuting(ActionExecutingContext context)
    {
        if (pool is not null) return;
        context.Result = StatusCode(
            StatusCodes.Status503ServiceUnavailable,
            "No database is configured. Set LOADLAB_DATABASE, or use `loadlab run database`, which starts one.");
    }

    public override void OnActionExecuted(ActionExecutedContext context)
    {
        if (context.Exception is not DatabaseException error) return;
        context.Result = StatusCode(StatusCodes.Status500InternalServerError, $"The query failed: {error.Message}");
        context.ExceptionHandled = true;
    }

    // A function in FROM runs once, however many rows it is joined to.
    private static string SlowSelect(Cost cost) =>
        $"SELECT id, name FROM products, pg_sleep({cost.WaitMs ?? DefaultWaitMs} / 1000.0) ORDER BY id";
}
