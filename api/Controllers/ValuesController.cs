using Microsoft.AspNetCore.Mvc;

namespace LoadLab.Api.Controllers;

/// <summary>Four ways to make the same long wait. Only one of them frees its thread.</summary>
[ApiController]
[Route("api/values")]
public sealed class ValuesController : ControllerBase
{
    private const int DefaultWaitMs = 3000;
    private static readonly string[] Values = ["value1", "value2"];

    [HttpGet("sync")]
    public string[] Blocking([FromQuery] Cost cost)
    {
        cost.Compute();
        Thread.Sleep(cost.WaitMs ?? DefaultWaitMs);
        return Values;
    }

    [HttpGet("async")]
    public async Task<string[]> Awaiting([FromQuery] Cost cost)
    {
        cost.Compute();
        await Task.Delay(cost.WaitMs ?? DefaultWaitMs);
        return Values;
    }

    [HttpGet("task-run")]
    public async Task<string[]> BlockingAnotherThread([FromQuery] Cost cost)
    {
        cost.Compute();
        await Task.Run(() => Thread.Sleep(cost.WaitMs ?? DefaultWaitMs));
        return Values;
    }

    [HttpGet("sync-over-async")]
    public string[] BlockingOnTask([FromQuery] Cost cost)
    {
        cost.Compute();
        Task.Delay(cost.WaitMs ?? DefaultWaitMs).Wait();
        return Values;
    }
}
