using Microsoft.AspNetCore.Mvc;

namespace LoadLab.Api.Controllers;

/// <summary>A short wait and the smallest answer.</summary>
[ApiController]
[Route("api/sample")]
public sealed class SampleController : ControllerBase
{
    private const int DefaultWaitMs = 100;

    [HttpGet("sync")]
    public int Blocking([FromQuery] Cost cost)
    {
        cost.Compute();
        Thread.Sleep(cost.WaitMs ?? DefaultWaitMs);
        return 1;
    }

    [HttpGet("async")]
    public async Task<int> Awaiting([FromQuery] Cost cost)
    {
        cost.Compute();
        await Task.Delay(cost.WaitMs ?? DefaultWaitMs);
        return 1;
    }
}
